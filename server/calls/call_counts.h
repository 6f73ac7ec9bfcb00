// Running totals of calls. prometheus-cpp's own histograms take a lock for each sample, so calls
// add to these, and a scrape converts them.
#pragma once

#include <grpcpp/support/status.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <vector>

#include "server/calls/methods.h"

namespace hopwave::server {

struct Durations {
  // In seconds. One more bucket takes the rest.
  static constexpr std::array kUpperBounds = {25e-6, 1e-4, 25e-5, 1e-3, 25e-4, 0.01, 0.025,
                                              0.1,   0.25, 1.0,   2.5,  10.0,  60.0, 600.0};

  void Add(std::chrono::duration<double> time) {
    ++buckets[std::ranges::lower_bound(kUpperBounds, time.count()) - kUpperBounds.begin()];
    if (time.count() > 0) seconds += time.count();
  }

  std::array<std::atomic<uint64_t>, kUpperBounds.size() + 1> buckets{};
  std::atomic<double> seconds = 0;
};

struct CallCounts {
  struct OfMethod {
    std::array<std::atomic<uint64_t>, grpc::UNAUTHENTICATED + 1> by_status{};
    Durations running;
  };

  std::vector<OfMethod> methods{Method::All().size()};
  Durations queued;
};

}  // namespace hopwave::server
