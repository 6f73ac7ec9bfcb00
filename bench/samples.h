// Random queries, the check of their answers, and the figures that sum up their times.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include "base/fail.h"
#include "base/random.h"

namespace hopwave::bench {

// Uniform, with repeats.
inline std::vector<uint32_t> RandomPositions(Random& random, uint32_t vertices, size_t count) {
  std::vector<uint32_t> positions(count);
  for (uint32_t& position : positions) position = random.Below(vertices);
  return positions;
}

inline double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

// The least sample that more than `percent` of them do not exceed. There must be one.
inline double Percentile(std::vector<double> samples, int percent) {
  const auto nth = samples.begin() + std::ssize(samples) * percent / 100;
  std::ranges::nth_element(samples, nth);
  return *nth;
}

inline double Median(const std::vector<double>& samples) { return Percentile(samples, 50); }

inline void Require(bool holds, const char* fault) {
  if (!holds) Fail(ErrorCode::kInternal, "wrong answer: {}", fault);
}

}  // namespace hopwave::bench
