// The loops of a search. The level loop chooses among them; each back end writes them its own way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/bfs/level_run.h"
#include "kernels/bfs/peer_view.h"
#include "kernels/bfs/search_view.h"
#include "kernels/kernels.h"

namespace hopwave {

// Host arrays with an entry for each reached vertex.
struct SearchColumns {
  std::span<Label> vertices;
  std::span<uint32_t> distances;
  std::span<Label> parents;  // Or empty.
};

// Successive levels, or a rank's parts of them, that lie end to end in its queue and in the result.
struct LevelStretch {
  uint32_t begin;
  std::span<const uint32_t> ends;  // Of each level, in host memory.
  uint32_t depth;                  // Of the first.
  bool whole;                      // No other rank has a part of them.

  uint32_t size() const { return ends.back() - begin; }
};

// A kernel that finds vertices appends them, with their parents, to the queue after `frontier`,
// and adds them to `report`, which is in device memory and starts as zeros. None allocates.
class SearchKernels {
 public:
  static std::unique_ptr<SearchKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<SearchKernels> Load(const gpu::LaunchTarget& target);
  virtual ~SearchKernels() = default;

  // The length of `scratch`, for a view with these sizes and no level of more than `arcs` edges.
  // Raises kResourceExhausted if that is too large to search.
  virtual size_t ScratchSize(const SearchView& sizes, uint64_t arcs) const = 0;

  // Visits those of `vertices` that the view owns, whether or not they were visited, and queues
  // them after `frontier` as their own parents. They are distinct, and in any memory that Copy()
  // reads.
  virtual void Seed(const SearchView& search, Frontier frontier, std::span<const Vertex> vertices,
                    LevelReport* report) = 0;
  virtual void Seed(const PeerView& search, Frontier frontier, std::span<const Vertex> vertices,
                    LevelReport* report) = 0;

  // Counts such a list of any ranks' vertices as visited, without queueing them.
  virtual void Avoid(const SearchView& search, std::span<const Vertex> vertices) = 0;

  // Takes levels from `state` on, for as long as the plan goes on. A SearchView is a lone rank's.
  virtual void RunLevels(const SearchView& search, const RunPlan& plan, const RunState& state,
                         RunMemory memory) = 0;
  virtual void RunLevels(const PeerView& search, const RunPlan& plan, const RunState& state,
                         RunMemory memory) = 0;

  // Whether a lone rank's plan may be dense. It need not be where returning costs nothing.
  virtual bool runs_dense_steps() const = 0;

  // Sparse kernels. Their work follows the frontier, and never the size of a bitset.

  // For a lone rank: pushes from `frontier` straight into `visited`.
  virtual void Push(const SearchView& search, Frontier frontier, LevelReport* report) = 0;

  // Marks the frontier's unvisited neighbours in `next`, and posts each to its owner in `outbox`,
  // which starts as zeros.
  virtual void Post(const SearchView& search, Frontier frontier, Packets outbox) = 0;

  // Visits the vertices in `inbox` and unmarks those in `outbox`. After an overflow it only notes
  // that in the report, and `next` stays as Mark() would have left it.
  virtual void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
                      LevelReport* report) = 0;

  // Clears the words of `visited` that hold the first `count` entries of the queue.
  virtual void Forget(const SearchView& search, uint32_t count) = 0;

  // Adds to `passed` those of the queue's `entries` that the view owns and that are not cut off. If
  // `goals` is not null, the report's find is any one of the entries that is in it.
  virtual void MarkPassed(const SearchView& search, Frontier entries, const Word* goals,
                          LevelReport* report) = 0;

  // The report's find is the parent of `vertex`, which is one of `level`.
  virtual void StepBack(const SearchView& search, Frontier level, Vertex vertex,
                        LevelReport* report) = 0;

  // Dense kernels. They leave `visited` alone, and build its successor in `next`.

  // Marks the frontier's unvisited neighbours in `next`, and perhaps visited ones too.
  virtual void Mark(const SearchView& search, Frontier frontier) = 0;

  // Finds this rank's marked, unvisited vertices, and adds its visited ones to `next`. To find
  // parents it needs all of senders() exact.
  virtual void Commit(const SearchView& search, Frontier frontier, LevelReport* report) = 0;

  // Finds this rank's unvisited vertices that have an in-neighbour in senders(), all of which must
  // be exact, and writes them and its visited ones to `next`.
  virtual void Pull(const SearchView& search, Frontier frontier, LevelReport* report) = 0;

  // After a search: writes `levels` from the start of each column, with vertices as their labels,
  // or as they are if `labels` is null.
  virtual void Export(const SearchView& search, const Label* labels, const LevelStretch& levels,
                      const SearchColumns& columns) = 0;

  // The same for one column, in 64 bits. `entries` is the view's queue or its parents.
  virtual void ExportWide(const SearchView& search, const Label* labels, const LevelStretch& levels,
                          const Vertex* entries, int64_t* out) = 0;
};

}  // namespace hopwave
