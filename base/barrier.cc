#include "base/barrier.h"

#include <chrono>
#include <thread>

namespace hopwave {
namespace {

constexpr int kSpins = 256;
constexpr std::chrono::microseconds kYieldFor{200};

void RelaxCore() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

bool Barrier::Meet() {
  if (broken_) return false;
  const uint32_t round = round_;
  if (++arrived_ == parties_) {
    arrived_.store(0, std::memory_order_relaxed);
    ++round_;
    if (sleepers_ > 0) WakeSleepers();
    return true;
  }

  const auto released = [&] { return round_ != round || broken_; };
  for (int spin = 0; spin < kSpins && !released(); ++spin) RelaxCore();
  if (!released()) {
    const auto bedtime = std::chrono::steady_clock::now() + kYieldFor;
    while (!released() && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
  }
  if (!released()) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, released);
    --sleepers_;
  }
  return round_ != round;
}

void Barrier::Break() {
  broken_ = true;
  WakeSleepers();
}

void Barrier::WakeSleepers() {
  const std::lock_guard lock(mutex_);
  wake_.notify_all();
}

}  // namespace hopwave
