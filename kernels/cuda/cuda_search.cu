// SearchKernels on a GPU: sizes and launches the kernels.

#include <bit>
#include <string>

#include "base/error.h"
#include "kernels/cuda/paths.cuh"
#include "kernels/cuda/pull.cuh"
#include "kernels/cuda/push.cuh"

namespace hopwave::gpu {
namespace {

__global__ void ForgetKernel(Word* visited, const Vertex* queue, uint32_t count) {
  ForEachIndex(count, [&](uint64_t i) { Atomics::Store(visited[queue[i] / kWordBits], 0); });
}

__global__ void AvoidKernel(Word* visited, const Vertex* vertices, uint32_t count) {
  ForEachIndex(count, [&](uint64_t i) {
    Atomics::FetchOr(visited[vertices[i] / kWordBits], BitOf(vertices[i]));
  });
}

__global__ void LabelKernel(const Label* labels, const Vertex* vertices, uint32_t count,
                            Label* out) {
  ForEachIndex(count, [&](uint64_t i) { out[i] = labels[vertices[i]]; });
}

// The scratch is a degree sum for each queue entry, and then 32 bits for each row, through which
// sources come from the host and labels go to it.
uint32_t* TransferArea(const SearchView& search) {
  return reinterpret_cast<uint32_t*>(search.scratch + search.rows);
}

class CudaSearch final : public SearchKernels {
 public:
  explicit CudaSearch(const LaunchTarget& target) : target_(target) {
    Preload(SeedKernel, PushLevelsKernel, PostKernel, AcceptKernel, ForgetKernel, MarkKernel,
            SweepKernel<Sweep::kCommit, false>, SweepKernel<Sweep::kCommit, true>,
            SweepKernel<Sweep::kPull, false>, SweepKernel<Sweep::kPull, true>, AvoidKernel,
            SiftKernel, FindParentKernel, FindTypeKernel, LabelKernel);
    int occupancy = 0;
    CheckCuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&occupancy, PushLevelsKernel, kThreads,
                                                            sizeof(PushStorage)),
              "size a cooperative launch");
    resident_blocks_ = static_cast<unsigned>(occupancy) * target.multiprocessors;
  }

  size_t ScratchSize(const ShardSize& shard) const override {
    if (std::bit_width(shard.rows) + std::bit_width(shard.arcs) > 64) {
      throw Error(ErrorCode::kResourceExhausted, "a shard of " + std::to_string(shard.rows) +
                                                     " vertices and " + std::to_string(shard.arcs) +
                                                     " edges is too large for one GPU; use more");
    }
    return size_t{shard.rows} + shard.rows / 2;
  }

  void Seed(const SearchView& search, const Vertex* sources, uint32_t count,
            Tally* tally) override {
    if (count == 0) return;
    Transfer(TransferArea(search), sources, count);
    SearchView unlimited = search;
    unlimited.max_degree = kNoLimit;
    Run(SeedKernel, ShapeFor(target_, count, sizeof(AppendStorage)), unlimited,
        TransferArea(search), count, tally);
  }

  void Avoid(const SearchView& search, const Vertex* vertices, uint32_t count) override {
    if (count == 0) return;
    Transfer(TransferArea(search), vertices, count);
    Run(AvoidKernel, ShapeFor(target_, count), search.visited, TransferArea(search), count);
  }

  void PushLevels(const SearchView& search, Frontier frontier, RunLimits limits,
                  Tally* tallies) override {
    const uint64_t later_edges = limits.levels > 0 ? limits.level_edges : 0;
    LaunchShape shape =
        ShapeFor(target_, std::max(ItemsOf(frontier), later_edges), sizeof(PushStorage));
    if (limits.levels > 0) {
      shape.cooperative = true;
      shape.blocks = std::min(shape.blocks, resident_blocks_);
    }
    Run(PushLevelsKernel, shape, search, frontier, limits, tallies);
  }

  void Post(const SearchView& search, Frontier frontier, Packets outbox) override {
    if (frontier.edges > 0) Run(PostKernel, EdgeShape(frontier), search, frontier, outbox);
  }

  void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
              Tally* tally) override {
    const uint64_t slots = uint64_t{inbox.ranks} * inbox.capacity;
    Run(AcceptKernel, ShapeFor(target_, slots, sizeof(AppendStorage)), search, frontier, inbox,
        outbox, tally);
  }

  void Forget(const SearchView& search, uint32_t count) override {
    if (count > 0) Run(ForgetKernel, ShapeFor(target_, count), search.visited, search.queue, count);
  }

  void Sift(const SearchView& search, Frontier entries, const Word* goals, Tally* tally) override {
    if (entries.size() == 0) return;
    Run(SiftKernel, ShapeFor(target_, entries.size()), search, entries, goals, tally);
  }

  void StepBack(const SearchView& search, Frontier level, Vertex vertex, Tally* tally) override {
    Run(FindParentKernel, ShapeFor(target_, level.size()), search, level, vertex, tally);
    for (uint32_t index = 0; index < search.backward.sides; ++index) {
      const Adjacency& side = search.backward.side[index];
      if (side.types == nullptr) continue;
      // The host does not know the row's length, so this is a grid for a long one.
      Run(FindTypeKernel, ShapeFor(target_, search.rows / kWordBits), side, search.types,
          vertex - search.base, tally);
    }
  }

  void Mark(const SearchView& search, Frontier frontier) override {
    if (frontier.edges > 0) Run(MarkKernel, EdgeShape(frontier), search, frontier);
  }

  void Commit(const SearchView& search, Frontier frontier, Tally* tally) override {
    RunSweep<Sweep::kCommit>(search, frontier, tally);
  }

  void Pull(const SearchView& search, Frontier frontier, Tally* tally) override {
    RunSweep<Sweep::kPull>(search, frontier, tally);
  }

  void ExportLabels(const SearchView& search, const Label* labels, const Vertex* vertices,
                    uint32_t count, Label* out) override {
    Run(LabelKernel, ShapeFor(target_, count), labels, vertices, count, TransferArea(search));
    Transfer(out, TransferArea(search), count);
  }

 private:
  LaunchShape EdgeShape(Frontier frontier) const {
    return ShapeFor(target_, ItemsOf(frontier), sizeof(EdgeTileStorage));
  }

  template <Sweep kSweep>
  void RunSweep(const SearchView& search, Frontier frontier, Tally* tally) const {
    Run(search.types.active() ? SweepKernel<kSweep, true> : SweepKernel<kSweep, false>,
        ShapeFor(target_, search.rows, sizeof(AppendStorage)), search, frontier, tally);
  }

  void Transfer(uint32_t* to, const uint32_t* from, uint32_t count) const {
    target_.copier->Copy(to, from, count * sizeof(*to));
  }

  LaunchTarget target_;
  unsigned resident_blocks_ = 0;
};

}  // namespace

std::unique_ptr<SearchKernels> LoadSearchKernels(const LaunchTarget& target) {
  return std::make_unique<CudaSearch>(target);
}

}  // namespace hopwave::gpu
