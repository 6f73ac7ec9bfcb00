// Regions in use, and the limits on them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "engine/runtime/scheduler.h"
#include "server/memory/region_pool.h"

namespace hopwave::server {

// The use of a region, counted against the memory limit. It then goes back to the pool.
struct Lease {
  Lease(RegionPool& its_pool, RegionPool::Owner its_owner)
      : pool(its_pool), owner(std::move(its_owner)) {}
  Lease(const Lease&) = delete;
  ~Lease() { ReturnRegion(); }

  // Its charges stay.
  void ReturnRegion() {
    if (warm != nullptr) pool.Keep(owner, std::exchange(warm, nullptr));
  }

  std::span<std::byte> bytes() const { return warm->region->bytes(); }

  RegionPool& pool;
  RegionPool::Owner owner;
  std::shared_ptr<WarmRegion> warm;
  Charge charge;
  Charge share;  // Of Commons::results.
};

// What all calls and sessions draw on. Thread-safe.
struct Commons {
  // An offer costs only addresses until it is used, and counts as at least kLeastOffer of them.
  static constexpr uint64_t kLeastOffer = uint64_t{1} << 30;
  static constexpr uint64_t kAddressesEach = 2048 * kLeastOffer;

  explicit Commons(std::shared_ptr<Scheduler> its_scheduler)
      : scheduler(std::move(its_scheduler)) {}

  std::shared_ptr<WarmRegion> Warm(std::shared_ptr<wire::Region> region, bool pin) const;

  // One of the owner's from the pool, or else one from `create`. Null if there is no room in the
  // memory limit, or in `share` if there is one.
  using Create = std::unique_ptr<wire::Region> (*)(size_t size);
  std::unique_ptr<Lease> Borrow(const RegionPool::Owner& owner, size_t bytes, Create create,
                                MemoryBudget* share = nullptr);

  const std::shared_ptr<Scheduler> scheduler;
  MemoryBudget addresses{8 * kAddressesEach};

  // Results are in the server's memory for as long as clients hold them. Past this they are sent.
  MemoryBudget results{HostBudget().limit() / 4};

  RegionPool pool;
};

}  // namespace hopwave::server
