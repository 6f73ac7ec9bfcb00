#include "server/memory/commons.h"

#include "engine/runtime/result_memory.h"

namespace hopwave::server {

std::shared_ptr<WarmRegion> Commons::Warm(std::shared_ptr<wire::Region> region, bool pin) const {
  auto warm = std::make_shared<WarmRegion>();
  warm->region = std::move(region);
  if (pin) warm->pin = PinInPlace(scheduler, warm->region->bytes());
  return warm;
}

std::unique_ptr<Lease> Commons::Borrow(const RegionPool::Owner& owner, size_t bytes, Create create,
                                       MemoryBudget* share) {
  auto lease = std::make_unique<Lease>(pool, owner);
  lease->warm = pool.Take(owner, bytes);
  const size_t size = lease->warm != nullptr ? lease->warm->size() : wire::RegionBytesFor(bytes);
  try {
    if (share != nullptr) lease->share = Charge(size, *share);
    lease->charge = Charge(size);
  } catch (const Error&) {
    lease->owner.reset();
    return nullptr;
  }
  if (lease->warm != nullptr) return lease;
  std::unique_ptr<wire::Region> region = create(size);
  if (region == nullptr) return nullptr;
  lease->warm = Warm(std::move(region), /*pin=*/true);
  return lease;
}

}  // namespace hopwave::server
