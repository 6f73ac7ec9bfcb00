// The kernel that takes level after level. It is launched cooperatively: between levels the grid
// meets, where it would otherwise end and wait for the host.
#pragma once

#include <cooperative_groups.h>

#include <cuda/std/chrono>
#include <type_traits>

#include "kernels/bfs/level_run.h"
#include "kernels/cuda/bfs/paths.cuh"
#include "kernels/cuda/bfs/push.cuh"
#include "kernels/cuda/bfs/sweep.cuh"

namespace hopwave::gpu {

// Its code for sm_80 needs a few more registers than the others.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ / 100 == 8
inline constexpr uint32_t kMinRunBlocks = kMinPushBlocks - 1;
#else
inline constexpr uint32_t kMinRunBlocks = kMinPushBlocks;
#endif

// Every block keeps the run's state for itself, from the same reports by the same rules. It lies in
// shared memory because the steps need all the registers.
struct RunStorage {
  PushStorage push;
  RunState state;
  int64_t end_of_turn;
  Step step;
  bool goes_on;
  bool flat;
};

__device__ inline void MeetAsGrid() { cooperative_groups::this_grid().sync(); }

__device__ inline int64_t Nanoseconds() {
  namespace chrono = cuda::std::chrono;
  const auto now = chrono::system_clock::now().time_since_epoch();
  return chrono::duration_cast<chrono::nanoseconds>(now).count();
}

// The last block does the grid's chores, since a small level leaves it nothing else to do.
__device__ inline bool DoesChores() { return blockIdx.x == gridDim.x - 1; }

// One thread of each block calls these.
__device__ inline void PlanLevel(const RunPlan& plan, RunStorage& storage) {
  storage.step = plan.steps.For(storage.state.progress);
  storage.goes_on = plan.GoesOn(storage.state, storage.step);
}

__device__ inline void TakeLevel(const SearchView& search, const LevelReport& found, uint32_t* log,
                                 RunStorage& storage) {
  RunState& state = storage.state;
  if (state.Advance(found) && DoesChores()) log[state.logged - 1] = state.frontier.end;
  state.paused = found.pause != 0;
  storage.flat = found.found_hub == 0 && !search.filter.active() &&
                 state.frontier.size() <= gridDim.x * (kThreads / kFan);
}

// A pull, or a dense push and its commit. It leaves `visited` up to date and `next` zero.
template <bool kFiltered, typename View>
__device__ void TakeDenseStep(const View& search, LevelReport& report, RunStorage& storage) {
  const Frontier frontier = storage.state.frontier;
  const bool pulls = storage.step == Step::kPull;
  const bool marks_passed = search.passed != nullptr;
  if (marks_passed)
    MarkPassedEntries(search, {storage.state.passed_end, frontier.end}, nullptr, nullptr);
  if (!pulls) MarkNeighbors(search, frontier, storage.push.tile, [](Vertex, Vertex) {});
  if (marks_passed || !pulls) MeetAsGrid();
  if (pulls) {
    SweepRows<Sweep::kPull, kFiltered>(search, frontier, report, storage.push.append);
  } else {
    SweepRows<Sweep::kCommit, kFiltered>(search, frontier, report, storage.push.append);
  }
  MeetAsGrid();
  ForEachIndex(search.words, [&](uint64_t word) {
    search.visited[word] = search.next[word];
    search.next[word] = 0;
  });
  if (threadIdx.x != 0) return;
  storage.state.passed_end = marks_passed ? storage.state.frontier.end : 0;
  storage.state.swept = true;
}

// The log is kept in `device_log` until the end, so that no level waits for the host's memory.
// Only with kFiltered does it read an overlay, which takes more registers.
template <typename View, bool kFiltered>
__global__ void __launch_bounds__(kThreads, kFiltered ? kMinPushBlocks - 1 : kMinRunBlocks)
    RunKernel(const __grid_constant__ View search, const __grid_constant__ RunPlan plan,
              RunState first, RunMemory memory, uint32_t* device_log) {
  auto& storage = SharedMemory<RunStorage>();
  if (threadIdx.x == 0) {
    storage.state = first;
    storage.end_of_turn = Nanoseconds() + plan.turn_ns;
    storage.flat = false;
    if (first.unseeded) TakeLevel(search, memory.reports[0], device_log, storage);
    PlanLevel(plan, storage);
  }
  __syncthreads();

  for (uint32_t slot = 1; storage.goes_on; slot = (slot + 1) % kRunReports) {
    LevelReport& report = memory.reports[slot];
    if (storage.step != Step::kSparsePush) {
      if constexpr (!std::is_base_of_v<PeerView, View>)
        TakeDenseStep<kFiltered>(search, report, storage);
    } else if (storage.flat) {
      PushFlatLevel(search, storage.state.frontier, report, storage.push.append);
    } else {
      PushLevel(search, storage.state.frontier, report, storage.push);
    }
    if (threadIdx.x == 0 && DoesChores()) {
      memory.reports[(slot + 1) % kRunReports] = {};
      if (Nanoseconds() >= storage.end_of_turn) report.pause = 1;
    }
    MeetAsGrid();
    if (threadIdx.x == 0) {
      storage.state.progress.Expand(storage.step);
      TakeLevel(search, report, device_log, storage);
      PlanLevel(plan, storage);
    }
    __syncthreads();
  }

  if (!DoesChores()) return;
  for (uint32_t i = threadIdx.x; i < storage.state.logged; i += kThreads) {
    memory.log[i] = device_log[i];
  }
  if (threadIdx.x == 0) *memory.last = storage.state;
}

}  // namespace hopwave::gpu
