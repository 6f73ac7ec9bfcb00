// A thread barrier for waits that usually last under a microsecond.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "base/bits.h"

namespace hopwave {

// Spins briefly, if every party can have a core, and then sleeps. Sleeping at once would cost more
// than a road network's whole level. It never yields: on a busy host that gives away milliseconds.
class Barrier {
 public:
  explicit Barrier(int parties) : parties_(parties) {}

  // Waits for all the parties. Returns false, without waiting for them, once Break() was called.
  bool Meet();

  // Releases every present and future waiter.
  void Break();

 private:
  void WakeSleepers();

  const int parties_;
  alignas(kCacheLine) std::atomic<int> arrived_ = 0;
  alignas(kCacheLine) std::atomic<uint32_t> round_ = 0;
  std::atomic<bool> broken_ = false;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace hopwave
