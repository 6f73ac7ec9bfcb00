#include "base/polling.h"

#include <algorithm>
#include <thread>

namespace hopwave {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;

// Longer than the shortest nap lasts, or one peer's nap would lead to the other's.
constexpr microseconds kSpinBeforeNaps{100};
constexpr microseconds kShortestNap{1};  // Linux adds some 50.
constexpr nanoseconds kLongestNap = microseconds(1000);
constexpr int kWaitPerNap = 8;

// What one thread has learned from its yields. A lone slow one is no sign of a busy host.
class Yields {
 public:
  bool Pay(steady_clock::time_point now) const { return now >= resume_at_; }

  void Make(steady_clock::time_point now) {
    std::this_thread::yield();
    const steady_clock::time_point back = steady_clock::now();
    if (back - now < kSlow) return;
    const bool again = now < resume_at_ + kSoonAfter;
    resume_at_ = again ? back + kAbstinence : back;
  }

 private:
  static constexpr microseconds kSlow{500};
  static constexpr microseconds kSoonAfter{1000};
  static constexpr microseconds kAbstinence{20'000};  // So that the next try costs a small share.

  steady_clock::time_point resume_at_;
};

}  // namespace

void PollUntil(absl::FunctionRef<bool()> is_over, nanoseconds eager_for) {
  thread_local Yields yields;
  for (const steady_clock::time_point start = steady_clock::now(); !is_over();) {
    const steady_clock::time_point now = steady_clock::now();
    const nanoseconds waited = now - start;
    if (waited >= eager_for) {
      std::this_thread::sleep_for(std::min(waited / kWaitPerNap, kLongestNap));
    } else if (yields.Pay(now)) {
      yields.Make(now);
    } else if (waited >= kSpinBeforeNaps) {
      std::this_thread::sleep_for(kShortestNap);
    }
  }
}

}  // namespace hopwave
