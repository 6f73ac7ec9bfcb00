// Seeded random numbers that are the same on every platform.
#pragma once

#include <cstdint>

#include "base/bits.h"

namespace hopwave {

// The output function of SplitMix64: a bijection in which every input bit moves every output bit.
HOPWAVE_HOST_DEVICE constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// SplitMix64. Seeding is free, so parallel work can give each piece a generator of its own.
class Random {
 public:
  HOPWAVE_HOST_DEVICE explicit constexpr Random(uint64_t seed) : state_(Mix(seed)) {}

  HOPWAVE_HOST_DEVICE constexpr uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }

  // Uniform in [0, bound).
  HOPWAVE_HOST_DEVICE constexpr uint32_t Below(uint32_t bound) {
    return static_cast<uint32_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

 private:
  uint64_t state_;
};

}  // namespace hopwave
