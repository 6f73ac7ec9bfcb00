// The regions that no call is using, and that are kept ready for the next.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "base/memory.h"
#include "proto/region.h"

namespace hopwave::server {

// A region whose pages are in this process, and on a GPU host are pinned. Making one ready costs
// more than most calls do.
struct WarmRegion {
  ~WarmRegion() {
    pin.reset();
    region->DropPages(region->bytes());
  }

  size_t size() const { return region->bytes().size(); }

  std::shared_ptr<wire::Region> region;
  std::shared_ptr<void> pin;
};

// Each is kept for an owner, until that is gone, the memory is needed, or it has lain idle for a
// while. Unpinning waits for the ranks, so only the pool's own thread lets go of a pinned one.
// Thread-safe.
class RegionPool final : public SpareMemory {
 public:
  using Owner = std::weak_ptr<const void>;

  RegionPool();
  ~RegionPool();

  // With no owner, it is let go of at once.
  void Keep(const Owner& owner, std::shared_ptr<WarmRegion> region);

  // One of the owner's that suits so many bytes, or null.
  std::shared_ptr<WarmRegion> Take(const Owner& owner, size_t bytes);

  // For when an owner has gone.
  void DropOrphans();

  uint64_t KeepOnly(uint64_t bytes) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Idle {
    Owner owner;
    std::shared_ptr<WarmRegion> region;
    Clock::time_point since;
  };
  using List = std::list<Idle>;

  void Doom(List::iterator idle);
  void Reap(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  List idle_;  // The oldest first.
  List doomed_;
  std::atomic<uint64_t> idle_bytes_ = 0;
  std::jthread thread_;
};

}  // namespace hopwave::server
