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
  columns.resize(csr.columns().size());
  for (size_t i = 0; i < columns.size(); ++i) {
    table.push_back(
        fetch(columns[i], static_cast<const Cell*>(csr.columns()[i].data()), csr.arcs()));
  }
  return {{fetch(neighbors, from.neighbors, csr.arcs() + kNeighborPadding),
           fetch(types, from.types, csr.arcs()), table.data()},
          fetch(offsets, from.offsets, size_t{rows} + 1)};
}

void HostShard::SetWeightColumn(size_t csr, std::span<const Cell> cells) {
  Copy& copy = copies_[csr];
  if (copy.table.empty()) return;
  copy.columns.back().assign(cells.begin(), cells.end());
  copy.table.back() = copy.columns.back().data();
}

}  // namespace hopwave
