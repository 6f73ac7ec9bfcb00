// One rank's part of finding weak components.
//
// The method is Afforest (Sutton, Ben-Nun and Barak, IPDPS 2018). Two arcs of each row are mostly
// enough to grow one giant tree, and only the rows outside that are then read whole. Each rank
// joins the ends of its own arcs in a forest of all the vertices. The forests are merged after each
// level, and then until all agree, which takes a number of levels that does not follow the
// diameter.
#pragma once

#include "engine/traversal/filter.h"
#include "engine/traversal/level_loop.h"
#include "kernels/components/forest_kernels.h"
#include "sharding/label_merge.h"
#include "sharding/level_reports.h"
#include "sharding/shard.h"

namespace hopwave {

// It allocates only as it is made. Every rank makes the same calls.
class RankForest {
 public:
  RankForest(Rank& rank, const ShardView& shard, const CompiledFilter& filter);

  // For RunLevels().
  bool Done() const { return next_ == Level::kDone; }
  bool TakeLevel(const TimeSlice& slice);

  // Once it is done: writes each vertex's root to host memory.
  void Export(Vertex* roots) const;

 private:
  enum class Level { kFirstArcs, kSecondArcs, kOtherArcs, kMergeOnly, kDone };

  void Isolate(SortedVertices avoid);
  void JoinOwnArcs();

  Rank& rank_;
  ForestKernels& kernels_;
  LabelMerge merge_;
  LevelReports<ForestReport> reports_;
  DeviceFilter filter_;
  DeviceArray<Word> isolated_;
  ForestView view_;
  Level next_ = Level::kFirstArcs;
  Vertex giant_ = kNoVertex;
};

}  // namespace hopwave
