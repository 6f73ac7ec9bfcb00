#include "graph/chunks.h"

#include <atomic>

namespace hopwave {
namespace {

std::atomic<Depot*> the_depot = nullptr;

}  // namespace

void SetDepot(Depot* depot) { the_depot = depot; }

std::shared_ptr<const Parcel> SendInTurn(size_t chunk, std::span<const std::byte> bytes) {
  Depot* const depot = the_depot;
  if (depot == nullptr || chunk % depot->processes() == 0) return nullptr;
  return depot->Send(chunk % depot->processes(), bytes);
}

void RequireRoomForChunks(uint64_t bytes) {
  const Depot* const depot = the_depot;
  HostBudget().Require(depot != nullptr ? bytes / depot->processes() : bytes);
}

}  // namespace hopwave
