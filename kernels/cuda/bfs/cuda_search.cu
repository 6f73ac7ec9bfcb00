// SearchKernels on a GPU: sizes and launches the kernels.

#include <bit>
#include <string>

#include "base/error.h"
#include "kernels/bfs/search_kernels.h"
#include "kernels/cuda/bfs/run.cuh"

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

template <typename Out>
__global__ void LabelKernel(const Label* labels, const Vertex* vertices, uint32_t count, Out* out) {
  ForEachIndex(count,
               [&](uint64_t i) { out[i] = labels != nullptr ? labels[vertices[i]] : vertices[i]; });
}

__global__ void DistanceKernel(uint32_t begin, const uint32_t* ends, uint32_t levels,
                               uint32_t depth, uint32_t count, uint32_t* out) {
  ForEachIndex(count, [&](uint64_t i) {
    uint32_t level = 0;
    for (uint32_t span = levels; span > 1; span -= span / 2) {
      if (ends[level + span / 2 - 1] <= begin + i) level += span / 2;
    }
    out[i] = depth + level;
  });
}

// The scratch is a degree sum for each queue entry, and then 32 bits for each, through which lists
// come and go.
uint32_t* TransferArea(const SearchView& search) {
  return reinterpret_cast<uint32_t*>(search.scratch + search.capacity);
}

class CudaSearch final : public SearchKernels {
 public:
  explicit CudaSearch(const LaunchTarget& target) : target_(target) {
    Preload(SeedKernel<SearchView>, SeedKernel<PeerView>, PushKernel, PostKernel, AcceptKernel,
            ForgetKernel, MarkKernel, SweepKernel<Sweep::kCommit, false>,
            SweepKernel<Sweep::kCommit, true>, SweepKernel<Sweep::kPull, false>,
            SweepKernel<Sweep::kPull, true>, AvoidKernel, MarkPassedKernel, FindParentKernel,
            FindTypeKernel, LabelKernel<Label>, LabelKernel<int64_t>, DistanceKernel);
    resident_blocks_ =
        std::min(ResidentBlocks(target, RunKernel<AsBuilt<SearchView>, false>, sizeof(RunStorage)),
                 ResidentBlocks(target, RunKernel<AsBuilt<PeerView>, false>, sizeof(RunStorage)));
    resident_filtered_blocks_ =
        std::min(ResidentBlocks(target, RunKernel<SearchView, true>, sizeof(RunStorage)),
                 ResidentBlocks(target, RunKernel<PeerView, true>, sizeof(RunStorage)));
  }

  size_t ScratchSize(const SearchView& sizes, uint64_t arcs) const override {
    if (std::bit_width(sizes.widest) + std::bit_width(arcs) > 64) {
      throw Error(ErrorCode::kResourceExhausted, "a shard of " + std::to_string(sizes.rows) +
                                                     " vertices and " + std::to_string(arcs) +
                                                     " edges is too large for one GPU; use more");
    }
    return sizes.capacity + CeilDiv(sizes.capacity, 2);
  }

  void Seed(const SearchView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override {
    SeedWith(search, frontier, vertices, report);
  }

  void Seed(const PeerView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override {
    SeedWith(search, frontier, vertices, report);
  }

  void Avoid(const SearchView& search, std::span<const Vertex> vertices) override {
    Fetch(search, vertices, [&](const Vertex* fetched, uint32_t count) {
      Run(AvoidKernel, ShapeFor(target_, count), search.visited, fetched, count);
    });
  }

  void RunLevels(const SearchView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override {
    const Progress& progress = state.progress;
    const uint64_t items = search.rows + progress.level_edges + progress.unvisited_edges;
    LaunchRun(search, search.reads_rows_whole(), items, plan, state, memory);
  }

  void RunLevels(const PeerView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override {
    LaunchRun(search, search.forward.changed, 2 * plan.most_edges, plan, state, memory);
  }

  bool runs_dense_steps() const override { return true; }

  void Push(const SearchView& search, Frontier frontier, LevelReport* report) override {
    Run(PushKernel, ShapeFor(target_, ItemsOf(frontier), sizeof(PushStorage)), search, frontier,
        report);
  }

  void Post(const SearchView& search, Frontier frontier, Packets outbox) override {
    if (frontier.edges > 0) Run(PostKernel, EdgeShape(frontier), search, frontier, outbox);
  }

  void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
              LevelReport* report) override {
    const uint64_t slots = uint64_t{inbox.ranks} * inbox.capacity;
    Run(AcceptKernel, ShapeFor(target_, slots, sizeof(AppendStorage)), search, frontier, inbox,
        outbox, report);
  }

  void Forget(const SearchView& search, uint32_t count) override {
    if (count > 0) Run(ForgetKernel, ShapeFor(target_, count), search.visited, search.queue, count);
  }

  void MarkPassed(const SearchView& search, Frontier entries, const Word* goals,
                  LevelReport* report) override {
    if (entries.size() == 0) return;
    Run(MarkPassedKernel, ShapeFor(target_, entries.size()), search, entries, goals, report);
  }

  void StepBack(const SearchView& search, Frontier level, Vertex vertex,
                LevelReport* report) override {
    Run(FindParentKernel, ShapeFor(target_, level.size()), search, level, vertex, report);
    for (uint32_t index = 0; index < search.backward.sides; ++index) {
      const Adjacency& side = search.backward.side[index];
      if (!search.typed) continue;
      // The host does not know the row's length, so this is a grid for a long one.
      Run(FindTypeKernel, ShapeFor(target_, search.rows / kWordBits), side, search.filter,
          vertex - search.base, report);
    }
  }

  void Mark(const SearchView& search, Frontier frontier) override {
    if (frontier.edges > 0) Run(MarkKernel, EdgeShape(frontier), search, frontier);
  }

  void Commit(const SearchView& search, Frontier frontier, LevelReport* report) override {
    RunSweep<Sweep::kCommit>(search, frontier, report);
  }

  void Pull(const SearchView& search, Frontier frontier, LevelReport* report) override {
    RunSweep<Sweep::kPull>(search, frontier, report);
  }

  void Export(const SearchView& search, const Label* labels, const LevelStretch& levels,
              const SearchColumns& columns) override {
    const uint32_t count = levels.size();
    const LaunchShape shape = ShapeFor(target_, count);
    // A kernel writes pinned memory itself, as fast as a copy would. Only a process that passes its
    // part on to another has any other kind.
    const bool pinned = IsPinned(columns.vertices.data());
    const auto write = [&](std::span<uint32_t> column, auto kernel, const auto&... arguments) {
      Run(kernel, shape, arguments..., count, pinned ? column.data() : TransferArea(search));
      if (!pinned) Transfer(column.data(), TransferArea(search), count);
    };
    const auto level_count = static_cast<uint32_t>(levels.ends.size());
    auto* const ends = reinterpret_cast<uint32_t*>(search.scratch);  // The sums are done with.
    Transfer(ends, levels.ends.data(), level_count - 1);
    write(columns.vertices, LabelKernel<Label>, labels, search.queue + levels.begin);
    write(columns.distances, DistanceKernel, levels.begin, ends, level_count, levels.depth);
    if (search.parents != nullptr) {
      write(columns.parents, LabelKernel<Label>, labels, search.parents + levels.begin);
    }
  }

  void ExportWide(const SearchView& search, const Label* labels, const LevelStretch& levels,
                  const Vertex* entries, int64_t* out) override {
    // The driver may have refused to pin it.
    const bool pinned = IsPinned(out);
    auto* const area = reinterpret_cast<int64_t*>(search.scratch);
    Run(LabelKernel<int64_t>, ShapeFor(target_, levels.size()), labels, entries + levels.begin,
        levels.size(), pinned ? out : area);
    if (!pinned) target_.copier->Copy(out, area, levels.size() * sizeof(*out));
  }

 private:
  // Calls use(vertices, count) for pieces of the list, each while it is in the transfer area.
  template <typename Use>
  void Fetch(const SearchView& search, std::span<const Vertex> vertices, Use use) const {
    for (size_t done = 0; done < vertices.size(); done += search.capacity) {
      const auto count =
          static_cast<uint32_t>(std::min<size_t>(vertices.size() - done, search.capacity));
      Transfer(TransferArea(search), vertices.data() + done, count);
      use(TransferArea(search), count);
    }
  }

  template <typename View>
  void SeedWith(const View& search, Frontier frontier, std::span<const Vertex> vertices,
                LevelReport* report) const {
    Fetch(search, vertices, [&](const Vertex* fetched, uint32_t count) {
      Run(SeedKernel<View>, ShapeFor(target_, count, sizeof(AppendStorage)), search, frontier.end,
          fetched, count, report);
    });
  }

  template <typename View>
  void LaunchRun(const View& search, bool filtered, uint64_t most_items, const RunPlan& plan,
                 const RunState& state, RunMemory memory) const {
    const LaunchShape shape = RunShape(most_items, filtered);
    uint32_t* const log = TransferArea(search);
    filtered ? Run(RunKernel<View, true>, shape, search, plan, state, memory, log)
             : Run(RunKernel<AsBuilt<View>, false>, shape, AsBuilt<View>{search}, plan, state,
                   memory, log);
  }

  // Every level waits for every block, so there are no more than the largest level could use.
  LaunchShape RunShape(uint64_t most_items, bool filtered) const {
    LaunchShape shape = ShapeFor(target_, most_items, sizeof(RunStorage));
    shape.cooperative = true;
    shape.blocks = std::min(shape.blocks, filtered ? resident_filtered_blocks_ : resident_blocks_);
    return shape;
  }

  LaunchShape EdgeShape(Frontier frontier) const {
    return ShapeFor(target_, ItemsOf(frontier), sizeof(EdgeTileStorage));
  }

  template <Sweep kSweep>
  void RunSweep(const SearchView& search, Frontier frontier, LevelReport* report) const {
    Run(search.reads_rows_whole() ? SweepKernel<kSweep, true> : SweepKernel<kSweep, false>,
        ShapeFor(target_, search.rows, sizeof(AppendStorage)), search, frontier, report);
  }

  void Transfer(uint32_t* to, const uint32_t* from, uint32_t count) const {
    if (count > 0) target_.copier->Copy(to, from, count * sizeof(*to));
  }

  LaunchTarget target_;
  unsigned resident_blocks_ = 0;
  unsigned resident_filtered_blocks_ = 0;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::SearchKernels> hopwave::SearchKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaSearch>(target);
}
