#include "base/barrier.h"

#include <chrono>

#include "base/thread_team.h"

namespace hopwave {
namespace {

// Longer than waking a thread takes, or one sleep would lead to another.
constexpr std::chrono::microseconds kSpinFor{100};
constexpr int kSpinsPerClockRead = 32;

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
  static const int cores = AvailableCores();
  if (parties_ <= cores) {
    const auto bedtime = std::chrono::steady_clock::now() + kSpinFor;
    while (!released() && std::chrono::steady_clock::now() < bedtime) {
      for (int spin = 0; spin < kSpinsPerClockRead && !released(); ++spin) RelaxCore();
    }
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
