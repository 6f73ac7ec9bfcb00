// The regions that this process writes requests into. Not part of the library's interface.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

#include "proto/region.h"

namespace hopwave::client {

struct OwnRegion {
  // Null if the system refuses.
  static std::shared_ptr<OwnRegion> Create(size_t bytes);

  // As Create(), for one that the user fills, and that Holding() finds.
  static std::shared_ptr<OwnRegion> CreateForUser(size_t bytes);
  static std::shared_ptr<OwnRegion> Holding(std::span<const std::byte> bytes);

  uint64_t number;
  std::unique_ptr<wire::Region> mapped;
};

// Regions that wait for the next call. Thread-safe.
class RegionStore {
 public:
  // `after_idle` runs on the store's own thread, once some have lain idle and been freed.
  explicit RegionStore(std::function<void()> after_idle) : after_idle_(std::move(after_idle)) {}

  // A region that starts with a copy of `bytes`, or null if the system refuses one.
  std::shared_ptr<OwnRegion> CopyIn(std::span<const std::byte> bytes);

  // Only for one that no server can still be reading.
  void Keep(std::shared_ptr<OwnRegion> region);

 private:
  using Clock = std::chrono::steady_clock;

  struct Idle {
    std::shared_ptr<OwnRegion> region;
    Clock::time_point since;
  };

  std::shared_ptr<OwnRegion> Take(size_t bytes);
  void FreeIdle(const std::stop_token& stop);

  const std::function<void()> after_idle_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Idle> idle_;  // The oldest first.
  std::jthread thread_;
};

}  // namespace hopwave::client
