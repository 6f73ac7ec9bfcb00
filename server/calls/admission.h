// Which calls run, which wait, and which are turned away or thrown out.
#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>

#include "base/checkpoint.h"
#include "base/error.h"
#include "server/calls/call_limits.h"

namespace hopwave::server {

// A bounded number of calls have their turn, and a bounded number wait for it, first come, first
// served. Thread-safe.
class Admission {
 public:
  using Clock = std::chrono::steady_clock;

  // One call's place, for its handler's thread.
  class Place final : public Seat {
   public:
    // Never waits. Raises kResourceExhausted if the queue is full, or what Close() was given.
    Place(Admission& admission, grpc::ServerContext& context);
    Place(const Place&) = delete;
    ~Place();

    bool has_turn() const { return has_turn_; }

    // Calls `checkpoint` while it waits.
    void AwaitTurn(Checkpoint checkpoint);

    // A call that steps back runs at once, even past the limit, since it then holds a lock that
    // others wait for. The first raises kResourceExhausted if too many have stepped aside.
    void StepAside() override;
    void StepBack() override;

    // Returns exchange(), a read or write that the client can hold up. An eviction ends it.
    template <typename Exchange>
    bool AwaitClient(Exchange exchange) {
      awaiting_client_since_ = Clock::now();
      const bool done = exchange();
      awaiting_client_since_ = Clock::time_point::max();
      return done;
    }

    // Raises the cause, if the call has been evicted.
    void CheckNotEvicted() const {
      if (evicted_) throw Error(*eviction_);
    }

   private:
    friend class Admission;

    void Evict(const Error& cause);

    Admission& admission_;
    grpc::ServerContext& context_;
    std::list<Place*>::iterator entry_;
    std::condition_variable turn_came_;
    std::atomic<bool> has_turn_ = false;
    bool aside_ = false;
    std::atomic<Clock::time_point> awaiting_client_since_ = Clock::time_point::max();
    std::optional<Error> eviction_;  // Set once, before `evicted_`.
    std::atomic<bool> evicted_ = false;
  };

  struct Occupancy {
    size_t running;
    size_t queued;  // For a turn, or for a lock.
  };

  explicit Admission(const CallLimits& limits) : limits_(limits) {}

  Occupancy occupancy() const;

  // Refuses every later call with `cause`.
  void Close(const Error& cause);

  // An evicted call's client gets the cause at once, even if its handler is stuck. The handler
  // raises it at its next checkpoint, read or write.
  void EvictAll(const Error& cause);
  void EvictStalled();

 private:
  void GiveTurns();

  const CallLimits limits_;
  mutable std::mutex mutex_;
  std::list<Place*> running_;
  std::list<Place*> queued_;  // Empty unless `running_` is full.
  std::list<Place*> aside_;
  std::optional<Error> closed_;
};

}  // namespace hopwave::server
