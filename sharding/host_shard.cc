#include "sharding/host_shard.h"

namespace hopwave {

HostShard::HostShard(Device& device, const Shard& shard) : edges_(shard.edges()) {
  if (device.shares_host_memory()) return;
  const uint32_t rows = shard.ownership.rows();
  edges_.out = copies_[0].Fetch(device, shard.out(), rows);
  edges_.in = shard.undirected() ? edges_.out : copies_[1].Fetch(device, shard.in(), rows);
}

Adjacency HostShard::Copy::Fetch(Device& device, const DeviceCsr& csr, uint32_t rows) {
  const auto fetch = [&]<typename T>(Array<T>& to, const T* from, size_t count) -> const T* {
    if (from == nullptr) return nullptr;
    to.resize(count);
    device.Copy(to.data(), from, count * sizeof(T));
    device.Wait();
    return to.data();
  };
  const Adjacency from = csr.view();
  return {.offsets = fetch(offsets, from.offsets, size_t{rows} + 1),
          .neighbors = fetch(neighbors, from.neighbors, csr.arcs() + kNeighborPadding),
          .types = fetch(types, from.types, csr.arcs())};
}

}  // namespace hopwave
