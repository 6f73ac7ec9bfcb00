#include "server/calls/admission.h"

#include <grpc/grpc.h>

#include <utility>

#include "base/fail.h"
#include "server/calls/status.h"

namespace hopwave::server {

Admission::Place::Place(Admission& admission, grpc::ServerContext& context)
    : admission_(admission), context_(context) {
  const CallLimits& limits = admission.limits_;
  std::unique_lock lock(admission.mutex_);
  if (admission.closed_) throw Error(*admission.closed_);
  has_turn_ = admission.running_.size() < limits.running;
  if (!has_turn_ && admission.queued_.size() == limits.queued) {
    lock.unlock();
    Fail(ErrorCode::kResourceExhausted,
         "the server is overloaded, with {} calls running and {} waiting; try again after a pause, "
         "or raise its --max-calls or --max-queued-calls",
         limits.running, limits.queued);
  }
  std::list<Place*>& places = has_turn_ ? admission.running_ : admission.queued_;
  entry_ = places.insert(places.end(), this);
}

Admission::Place::~Place() {
  const std::lock_guard lock(admission_.mutex_);
  (has_turn_ ? admission_.running_ : admission_.queued_).erase(entry_);
  admission_.GiveTurns();
}

void Admission::Place::StepAside() {
  const std::lock_guard lock(admission_.mutex_);
  if (!has_turn_) return;
  if (admission_.aside_.size() >= admission_.limits_.aside()) {
    Fail(ErrorCode::kResourceExhausted,
         "the server is overloaded, with {} calls waiting for writes to end; try again after a "
         "pause, or raise its --max-queued-calls",
         admission_.aside_.size());
  }
  admission_.aside_.splice(admission_.aside_.end(), admission_.running_, entry_);
  aside_ = true;
  admission_.GiveTurns();
}

void Admission::Place::StepBack() {
  const std::lock_guard lock(admission_.mutex_);
  if (!std::exchange(aside_, false)) return;
  admission_.running_.splice(admission_.running_.end(), admission_.aside_, entry_);
}

void Admission::GiveTurns() {
  while (running_.size() < limits_.running && !queued_.empty()) {
    running_.splice(running_.end(), queued_, queued_.begin());
    running_.back()->has_turn_ = true;
    running_.back()->turn_came_.notify_one();
  }
}

void Admission::Place::AwaitTurn(Checkpoint checkpoint) {
  // Hundreds of calls may be waiting, and each of their checkpoints polls gRPC's sockets.
  constexpr std::chrono::milliseconds kInterval{50};
  while (!has_turn_) {
    {
      std::unique_lock lock(admission_.mutex_);
      turn_came_.wait_for(lock, kInterval, [this] { return has_turn(); });
    }
    checkpoint();
  }
}

void Admission::Place::Evict(const Error& cause) {
  if (evicted_) return;
  eviction_ = cause;
  evicted_ = true;
  // ServerContext::TryCancel() makes this same call, with CANCELLED and no cause.
  const grpc::Status status = ToStatus(cause);
  grpc_call_cancel_with_status(context_.c_call(),
                               static_cast<grpc_status_code>(status.error_code()),
                               status.error_message().c_str(), nullptr);
}

Admission::Occupancy Admission::occupancy() const {
  const std::lock_guard lock(mutex_);
  return {.running = running_.size(), .queued = queued_.size() + aside_.size()};
}

void Admission::Close(const Error& cause) {
  const std::lock_guard lock(mutex_);
  closed_ = cause;
}

void Admission::EvictAll(const Error& cause) {
  const std::lock_guard lock(mutex_);
  for (const auto* places : {&queued_, &aside_, &running_}) {
    for (Place* place : *places) place->Evict(cause);
  }
}

void Admission::EvictStalled() {
  const Clock::time_point too_early = Clock::now() - limits_.client_timeout;
  const std::lock_guard lock(mutex_);
  for (const auto* places : {&queued_, &aside_, &running_}) {
    for (Place* place : *places) {
      if (place->awaiting_client_since_.load() > too_early) continue;
      place->Evict(
          {ErrorCode::kDeadlineExceeded,
           fmt::format("the client neither sent nor took a message for {:g} s; keep the stream "
                       "moving, or raise the server's --client-timeout",
                       std::chrono::duration<double>(limits_.client_timeout).count())});
    }
  }
}

}  // namespace hopwave::server
