// How long a call took, and how much of that was the kernels'.
#pragma once

#include <algorithm>
#include <chrono>
#include <span>
#include <vector>

#include "base/stopwatch.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

struct Timing {
  std::chrono::nanoseconds elapsed{};  // From the start of the call until its result was ready.
  std::chrono::nanoseconds kernels{};  // The slowest rank's part of it, in kernels and collectives.
};

// A field of a job, with an entry for each rank to add to.
struct KernelTimes {
  std::span<std::chrono::nanoseconds> by_rank;

  // Runs `launch` on an idle device, waits for it, and adds the time.
  template <typename Launch>
  void Measure(const Rank& rank, Launch launch) const {
    rank.device->Wait();
    const Stopwatch watch;
    launch();
    rank.device->Wait();
    by_rank[rank.index] += watch.elapsed();
  }

  void List(Routes& routes) { routes.ByRank(by_rank, Route::kToOwnersAndBack); }
};

class CallTimer {
 public:
  explicit CallTimer(const Scheduler& scheduler) : kernels_(scheduler.devices().size()) {}

  KernelTimes kernels() { return {kernels_}; }
  Timing Read() const { return {watch_.elapsed() - left_out_, std::ranges::max(kernels_)}; }

  // For a wait that is not the engine's.
  template <typename Wait>
  void LeaveOut(const Wait& wait) {
    const Stopwatch watch;
    wait();
    left_out_ += watch.elapsed();
  }

 private:
  Stopwatch watch_;
  std::chrono::nanoseconds left_out_{};
  std::vector<std::chrono::nanoseconds> kernels_;
};

}  // namespace hopwave
