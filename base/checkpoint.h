// How long work learns that its caller no longer wants it.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <concepts>

namespace hopwave {

// A caller's place among those who may work at once.
class Seat {
 public:
  // For a caller who can do nothing until it gets a lock. The first may refuse by throwing.
  virtual void StepAside() = 0;
  virtual void StepBack() = 0;

 protected:
  ~Seat() = default;
};

// Called on the caller's own thread, between steps of the work. It stops the work by throwing. It
// borrows what it is made from.
class Checkpoint {
 public:
  template <typename Check>
    requires std::invocable<const Check&>
  Checkpoint(const Check& check, Seat* seat = nullptr) : check_(check), seat_(seat) {}

  void operator()() const { check_(); }
  Seat* seat() const { return seat_; }  // Null if the caller keeps no one out.

 private:
  absl::FunctionRef<void()> check_;
  Seat* seat_;
};

inline void NeverStop() {}

// How often a caller that waits for another asks whether it is still wanted.
inline constexpr std::chrono::milliseconds kCheckpointInterval{10};

}  // namespace hopwave
