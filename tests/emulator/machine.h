// The emulator's settings, and the one lock over all of its state.
#pragma once

#include <array>
#include <chrono>
#include <mutex>

#include "tests/emulator/emulator.h"

namespace hopwave::emulator {

// Every entry point holds one throughout, and the other headers assume it. So one kernel runs at a
// time in the process, on the thread of whoever waits for it. Giving it up closes every arena.
class MachineLock {
 public:
  MachineLock();
  ~MachineLock();

  // Lets others in until WakeSleepers() or for a millisecond, whichever comes first.
  void Sleep();

 private:
  std::unique_lock<std::mutex> lock_;
};

void WakeSleepers();

// Picks out `count` calls in a row, from the nth.
class Countdown {
 public:
  constexpr Countdown() = default;
  explicit Countdown(uint64_t nth, uint64_t count = 1) : left_(nth), count_(nth > 0 ? count : 0) {}

  bool pending() const { return left_ > 0; }

  // Counts a call, and returns whether it is one of them.
  bool Strikes() {
    if (left_ > 0) --left_;
    if (left_ > 0 || count_ == 0) return false;
    --count_;
    return true;
  }

 private:
  uint64_t left_ = 0;
  uint64_t count_ = 0;
};

struct Settings {
  int device_count = 8;
  size_t device_bytes = size_t{256} << 20;
  bool peer_access = true;
  std::chrono::milliseconds meeting_timeout = std::chrono::minutes(2);
  Countdown failed_launch;
  Countdown failed_allocation;
  Countdown failed_collective;
  Countdown stalled_collective;
  Countdown stalled_set_up;
  cudaError_t launch_error = cudaSuccess;
  uint64_t seed = 0;
  // Counted by device, so that a seed gives the same schedule however the ranks interleave.
  std::array<uint64_t, kMaxDevices> kernels_since_seeding = {};
};

inline constinit Settings settings;
inline constinit Counters counters;

// By reader and then owner, as set by cudaDeviceEnablePeerAccess.
inline constinit std::array<std::array<bool, kMaxDevices>, kMaxDevices> enabled_peers = {};

inline bool ReadsPeer(int reader, int owner) {
  return settings.peer_access && enabled_peers[reader][owner];
}

// As set by cudaSetDevice.
inline constinit thread_local int current_device = 0;

}  // namespace hopwave::emulator
