#include "engine/components/rank_forest.h"

#include <algorithm>

namespace hopwave {
namespace {

Vertex Commonest(std::span<const Vertex> samples) {
  return std::ranges::max(samples, {},
                          [&](Vertex one) { return std::ranges::count(samples, one); });
}

}  // namespace

RankForest::RankForest(Rank& rank, const ShardView& shard, const CompiledFilter& filter)
    : rank_(rank),
      kernels_(rank.device->kernels<ForestKernels>()),
      merge_(rank, shard.ownership.padded_vertices()),
      reports_(rank),
      filter_(*rank.device),
      isolated_(*rank.device, filter.blocks_vertices() ? shard.ownership.words() : 0),
      view_{.edges = shard.edges().Along(Direction::kBoth),
            .filter = filter_.Set(filter),
            .base = shard.ownership.BaseOf(rank.index),
            .rows = shard.ownership.rows(),
            .vertices = shard.ownership.padded_vertices(),
            .labels = merge_.labels(),
            .isolated = isolated_.data()} {
  if (filter.blocks_vertices()) Isolate(filter.avoid);
  rank.device->Wait();
}

// Fills in this rank's slice of the isolated vertices.
void RankForest::Isolate(SortedVertices avoid) {
  Array<Word> own(view_.rows / kWordBits, 0);
  for (const Vertex vertex : Within(avoid, view_.base, view_.rows)) {
    SetBit(own.data(), vertex - view_.base);
  }
  rank_.device->Copy(view_.isolated + view_.base / kWordBits, own.data(),
                     own.size() * sizeof(Word));
  rank_.device->Wait();
  if (view_.filter.tests_vertices()) kernels_.Isolate(view_);
}

bool RankForest::TakeLevel(const TimeSlice& slice) {
  ForestReport* const report = reports_.Open(slice.over());
  JoinOwnArcs();
  if (rank_.count > 1) {
    merge_.Merge();
    kernels_.Rejoin(view_, merge_.before_merge(), report);
  }
  kernels_.FlattenAndSample(view_, report);
  const std::span<const ForestReport> reports = reports_.Close();

  giant_ = Commonest(reports.front().samples);  // All the ranks must leave out the same tree.
  if (next_ < Level::kOtherArcs) {
    next_ = next_ == Level::kFirstArcs ? Level::kSecondArcs : Level::kOtherArcs;
  } else {
    // The merge left every rank the same forest. If none had to join two of its trees, it has all
    // that any rank knew.
    const auto rejoined = [](const ForestReport& one) { return one.rejoined != 0; };
    next_ = std::ranges::any_of(reports, rejoined) ? Level::kMergeOnly : Level::kDone;
  }
  return AnyVoted(reports);
}

void RankForest::JoinOwnArcs() {
  if (next_ == Level::kFirstArcs) {
    if (view_.isolated != nullptr && rank_.count > 1) {
      rank_.communicator->AllGather({{view_.isolated, isolated_.bytes() / rank_.count}});
    }
    kernels_.Plant(view_);
  } else if (next_ == Level::kSecondArcs) {
    kernels_.JoinSecondArcs(view_);
  } else if (next_ == Level::kOtherArcs) {
    kernels_.JoinArcsOutside(view_, giant_);
  }
}

void RankForest::Export(Vertex* roots) const {
  rank_.device->Copy(roots, view_.labels, view_.vertices * sizeof(Vertex));
  rank_.communicator->Wait();
}

}  // namespace hopwave
