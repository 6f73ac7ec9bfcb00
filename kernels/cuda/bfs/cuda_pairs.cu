// PairKernels on a GPU. A block takes one pair after another, and searches it as a grid does a
// whole graph: with the same tiles of edges, so that its threads share a hub.

#include "kernels/bfs/pair_kernels.h"
#include "kernels/cuda/bfs/visit.cuh"

namespace hopwave::gpu {
namespace {

static_assert(PairLaunchView::kSpareEntries >= kTile);

// Thread 0 writes all that is not `push`, `report` or `found`, between barriers.
struct PairStorage {
  PushStorage push;
  PeerView ends[2];
  Frontier levels[2];  // Each end's last.
  uint32_t depths[2];
  LevelReport report;
  PairAnswer answer;
  uint64_t budget;
  uint64_t pair;
  uint32_t end;  // The one to expand.
  Word found;    // By any thread of the block, for the others.
};

__device__ bool Holds(const Vertex* ascending, uint32_t count, Vertex vertex) {
  if (count == 0) return false;
  for (; count > 1; count -= count / 2) {
    if (ascending[count / 2] <= vertex) ascending += count / 2;
  }
  return *ascending == vertex;
}

// All the threads of a block call each of these together.
class PairSearcher {
 public:
  __device__ explicit PairSearcher(const PairLaunchView& launch)
      : launch_(launch), shared_(SharedMemory<PairStorage>()) {
    OnOneThread([&] {
      for (uint32_t end = 0; end < 2; ++end) {
        PeerView& view = shared_.ends[end] = launch.ends[end];
        const size_t first_entry = size_t{blockIdx.x} * view.capacity;
        view.visited += size_t{blockIdx.x} * view.words;
        view.queue += first_entry;
        view.scratch += first_entry;
        if (view.parents != nullptr) view.parents += first_entry;
      }
    });
  }

  // Returns false if no pair is left.
  __device__ bool TakePair() {
    OnOneThread([&] {
      shared_.pair = Atomics::FetchAdd(launch_.cursors[0], 1);
      shared_.levels[0] = shared_.levels[1] = {};
      shared_.depths[0] = shared_.depths[1] = 0;
      shared_.report = {};
      shared_.answer = {};
      shared_.budget = launch_.budget;
    });
    return shared_.pair < launch_.pairs;
  }

  // The last level is by far the largest, and the ends mostly meet early in it. So each level is
  // first only read, for a meeting, and is added if there is none.
  __device__ void Search() {
    for (uint32_t end = 0; end < 2; ++end) Seed(end);
    while (ChooseEnd()) {
      if (Meet()) {
        OnOneThread([&] { shared_.answer.progress.ending = Ending::kFound; });
        if (launch_.steps != nullptr) Trace();
        break;
      }
      const uint64_t cost =
          max(ItemsOf(shared_.levels[shared_.end]), uint64_t{PairLaunchView::kLeastLevelCost});
      if (cost > shared_.budget) break;
      OnOneThread([&] { shared_.budget -= cost; });
      if (shared_.answer.progress.hops < launch_.limits.max_depth && !Grow()) break;
    }
    for (uint32_t end = 0; end < 2; ++end) Forget(end);
    if (threadIdx.x == 0) launch_.answers[shared_.pair] = shared_.answer;
  }

 private:
  template <typename Work>
  __device__ static void OnOneThread(Work work) {
    __syncthreads();
    if (threadIdx.x == 0) work();
    __syncthreads();
  }

  __device__ const Vertex* OriginsOf(uint32_t end) const {
    return launch_.vertices + launch_.starts[2 * shared_.pair + end];
  }

  __device__ void Seed(uint32_t end) {
    PeerView& view = shared_.ends[end];
    OnOneThread([&] {
      view.sources = static_cast<uint32_t>(OriginsOf(end + 1) - OriginsOf(end));
      view.filter = view.filter.ForSources();
    });
    for (uint32_t first = 0; first < view.sources; first += kTile) {
      SeedTile(view, 0, OriginsOf(end), first, view.sources, shared_.report, shared_.push.append);
    }
    OnOneThread([&] {
      view.filter = launch_.ends[end].filter;
      TakeLevel(end);
    });
  }

  __device__ void TakeLevel(uint32_t end) {
    shared_.levels[end] = shared_.levels[end].Next(shared_.report);
    shared_.report = {};
  }

  // Returns false if the search is over.
  __device__ bool ChooseEnd() {
    OnOneThread([&] {
      shared_.end = shared_.answer.progress.ChooseEnd(launch_.limits, shared_.levels[0].edges,
                                                      shared_.levels[1].edges);
    });
    return shared_.answer.progress.ending == Ending::kNone;
  }

  // Looks, as far as the budget goes, for an edge to a vertex that the other end passes through or
  // starts from, and leaves it in `found`.
  __device__ bool Meet() {
    const uint32_t other = 1 - shared_.end;
    const PeerView& goals = shared_.ends[other];
    const Frontier level = shared_.levels[shared_.end];
    const auto meets = [&](const Finds<>& edges) {
      Word words[kItems];
#pragma unroll
      for (uint32_t item = 0; item < kItems; ++item) {
        const Vertex to = edges.vertex[item];
        words[item] = to == kNoVertex ? 0 : goals.visited[to / kWordBits];
      }
      bool met = false;
#pragma unroll
      for (uint32_t item = 0; item < kItems; ++item) {
        const Vertex to = edges.vertex[item];
        if ((words[item] & BitOf(to)) == 0) continue;
        if (goals.IsCutOff(to) && !Holds(OriginsOf(other), goals.sources, to)) continue;
        Atomics::Store(shared_.found, Packets::Entry(to, edges.parent[item]));
        met = true;
      }
      return __syncthreads_or(met) != 0;
    };
    return AnyEdgeTile(shared_.ends[shared_.end], level, 0, min(ItemsOf(level), shared_.budget),
                       shared_.push.tile, meets);
  }

  // Adds a level. Returns false if it does not fit.
  __device__ bool Grow() {
    const PeerView& view = shared_.ends[shared_.end];
    const Frontier level = shared_.levels[shared_.end];
    const auto overflows = [&](Finds<>& edges) {
      if (level.end + shared_.report.vertices + kTile > view.capacity) return true;
#pragma unroll
      for (Vertex& to : edges.vertex) {
        if (Holds(launch_.avoided, launch_.avoided_count, to)) to = kNoVertex;
      }
      ClaimAndAppend(view, level.end, edges, shared_.report, shared_.push.append);
      return false;
    };
    const bool fits = !AnyEdgeTile(view, level, 0, ItemsOf(level), shared_.push.tile, overflows);
    OnOneThread([&] {
      TakeLevel(shared_.end);
      ++shared_.depths[shared_.end];
    });
    return fits;
  }

  __device__ void Forget(uint32_t end) {
    const PeerView& view = shared_.ends[end];
    for (uint32_t entry = threadIdx.x; entry < shared_.levels[end].end; entry += kThreads) {
      Atomics::Store(view.visited[view.queue[entry] / kWordBits], 0);
    }
  }

  // The path goes from the edge in `found` back to a source, and on to a target.
  __device__ void Trace() {
    const uint32_t hops = shared_.answer.progress.hops;
    const Word meeting = shared_.found;
    OnOneThread([&] {
      shared_.answer.first_step =
          static_cast<uint32_t>(Atomics::FetchAdd(launch_.cursors[1], hops + 1));
    });
    PathStep* const path = launch_.steps + shared_.answer.first_step;
    for (uint32_t end = 0; end < 2; ++end) {
      Vertex vertex = end == shared_.end ? Packets::ParentOf(meeting) : Packets::VertexOf(meeting);
      uint32_t entry = shared_.levels[end].end;
      for (uint32_t depth = shared_.depths[end];; --depth) {
        if (threadIdx.x == 0) path[end == 0 ? depth : hops - depth] = {vertex, 0};
        if (depth == 0) break;
        entry = EntryBefore(shared_.ends[end], entry, vertex);
        vertex = shared_.ends[end].parents[entry];
      }
    }
    __syncthreads();
    for (uint32_t hop = 1; launch_.typed && hop <= hops; ++hop) {
      FindType(path[hop - 1].vertex, path[hop].vertex);
      OnOneThread([&] { path[hop].type = static_cast<EdgeType>(shared_.found); });
    }
  }

  // A parent is queued before its child, so a whole path takes one pass back over the queue.
  __device__ uint32_t EntryBefore(const PeerView& view, uint32_t entry, Vertex vertex) {
    __syncthreads();
    for (bool hit = false; __syncthreads_or(hit) == 0; entry -= kThreads) {
      hit = threadIdx.x < entry && view.queue[entry - 1 - threadIdx.x] == vertex;
      if (hit) shared_.found = entry - 1 - threadIdx.x;
    }
    return static_cast<uint32_t>(shared_.found);
  }

  // Leaves in `found` the type of an edge that may be followed from one to the other.
  __device__ void FindType(Vertex from, Vertex to) {
    const PeerView& view = shared_.ends[0];
    for (uint32_t side = 0; side < view.forward.sides; ++side) {
      const VertexRow row = view.RowsOf(side)[from];
      const RowArcs arcs = row.arcs();
      for (uint64_t number = threadIdx.x; number < arcs.degree; number += kThreads) {
        const RowArc arc(row.edges, arcs, number);
        if (arc.Cross(view.filter) == to) Atomics::Store(shared_.found, arc.type());
      }
    }
  }

  const PairLaunchView& launch_;
  PairStorage& shared_;
};

// Memory limits the slots to about one a multiprocessor, so a block may have many registers.
__global__ void __launch_bounds__(kThreads, 2)
    ReachKernel(const __grid_constant__ PairLaunchView launch) {
  PairSearcher searcher(launch);
  while (searcher.TakePair()) searcher.Search();
}

class CudaPairs final : public PairKernels {
 public:
  explicit CudaPairs(const LaunchTarget& target)
      : stream_(target.stream),
        most_slots_(std::min(target.max_blocks,
                             ResidentBlocks(target, ReachKernel, sizeof(PairStorage)))) {}

  uint32_t most_slots() const override { return most_slots_; }

  void Reach(const PairLaunchView& launch) override {
    Run(ReachKernel, {launch.slots, kThreads, sizeof(PairStorage), stream_}, launch);
  }

 private:
  cudaStream_t stream_;
  uint32_t most_slots_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::PairKernels> hopwave::PairKernels::Load(const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaPairs>(target);
}
