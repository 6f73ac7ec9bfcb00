#include "server/calls/call.h"

#include <absl/cleanup/cleanup.h>

#include <exception>

#include "base/fail.h"
#include "base/stopwatch.h"

namespace hopwave::server {
namespace {

struct NeedsItsTurn : std::exception {};

}  // namespace

bool Call::TryOutOfTurn(absl::FunctionRef<void(Call&)> handler) {
  if (place_.has_turn()) return false;
  try {
    handler(*this);
    return true;
  } catch (const NeedsItsTurn&) {
    return false;
  }
}

void Call::AwaitTurn() {
  if (place_.has_turn()) return;
  const Stopwatch watch;
  const absl::Cleanup note_time = [&] { time_queued_ = watch.elapsed(); };
  place_.AwaitTurn([this] { CheckNow(); });
}

void Call::Check() {
  const auto now = Clock::now();
  if (now < next_check_) return;
  next_check_ = now + kPollInterval;
  CheckNow();
  if (!place_.has_turn() && now > start_ + kTimeOutOfTurn) throw NeedsItsTurn();
}

void Call::CheckNow() const {
  place_.CheckNotEvicted();
  if (context_.IsCancelled() || std::chrono::system_clock::now() >= context_.deadline()) {
    FailAsAbandoned();
  }
}

void Call::FailAsAbandoned() const {
  place_.CheckNotEvicted();
  if (std::chrono::system_clock::now() >= context_.deadline()) {
    Fail(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
  }
  Fail(ErrorCode::kCancelled, "the call was cancelled");
}

}  // namespace hopwave::server
