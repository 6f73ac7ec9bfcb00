// Measuring a call's Timing.
#pragma once

#include <algorithm>
#include <vector>

#include "base/stopwatch.h"
#include "engine/feature_queries.h"

namespace hopwave {

class CallTimer {
 public:
  explicit CallTimer(const Scheduler& scheduler) : kernels_(scheduler.devices().size()) {}

  KernelTimes kernels() { return kernels_; }
  Timing Read() const { return {watch_.elapsed(), std::ranges::max(kernels_)}; }

 private:
  Stopwatch watch_;
  std::vector<std::chrono::nanoseconds> kernels_;
};

}  // namespace hopwave
