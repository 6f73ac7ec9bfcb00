#include "sharding/shard.h"

#include <algorithm>
#include <utility>

namespace hopwave {

DeviceCsr::Arrays::Arrays(Device& device, Array<Vertex> ends, Array<EdgeType> kinds,
                          std::vector<Array<Cell>> cells)
    : neighbors(device, std::move(ends)), types(device, std::move(kinds)) {
  Array<const Cell*> starts;
  cells.emplace_back();
  for (Array<Cell>& column : cells) {
    starts.push_back(columns.emplace_back(device, std::move(column)).data());
  }
  table = {device, std::move(starts)};
}

void DeviceCsr::Arrays::SetLastColumn(Device& device, Array<Cell> cells) {
  columns.back() = {device, std::move(cells)};
  const Cell* const start = columns.back().data();
  device.Copy(static_cast<void*>(table.data() + table.size() - 1), static_cast<const void*>(&start),
              sizeof(start));
  device.Wait();
}

DeviceCsr::DeviceCsr(Device& device, HostCsr csr, RowHeads heads)
    : offsets_(device, std::move(csr.offsets)),
      arcs_(device, std::move(csr.neighbors), std::move(csr.types), std::move(csr.columns)),
      heads_(device, std::move(heads.neighbors), std::move(heads.types), std::move(heads.columns)),
      degrees_(device, std::move(heads.degrees)),
      weights_(device, std::move(csr.weights)),
      loops_(csr.loops) {
  if (!device.shares_host_memory()) heads_.table = {};
}

Adjacency DeviceCsr::view() const {
  const auto head_columns = static_cast<uint32_t>(heads_.neighbors.size() / degrees_.size());
  ArcArrays arcs = arcs_.view();
  arcs.weights = weights_.data();
  return {arcs, offsets_.data(), heads_.view(), head_columns, degrees_.data()};
}

void DeviceCsr::SetWeightColumn(Rank& rank, Array<Cell> cells) {
  if (rank.device->shares_host_memory()) {
    heads_.SetLastColumn(*rank.device, RowHeads::Of<Cell>(cells, {offsets_.data(), offsets_.size()},
                                                          view().head_columns, *rank.team));
  }
  arcs_.SetLastColumn(*rank.device, std::move(cells));
}

ShardBuilder::ShardBuilder(const ShardSpec& spec, Rank& rank)
    : ownership_(spec.ownership), rank_(rank) {
  const auto add = [&](RowRules rules, std::span<const uint64_t> degrees) {
    rules.columns = spec.columns;
    builders_.emplace_back(ownership_, rank.index, rules, degrees, *rank.team);
  };
  if (spec.undirected) {
    add({RowEnd::kEither, spec.deduplicate, spec.typed, spec.weights}, spec.out_degrees);
  } else {
    add({RowEnd::kFrom, spec.deduplicate, spec.typed, Weights::kNone}, spec.out_degrees);
    add({RowEnd::kTo, spec.deduplicate, spec.typed, spec.weights}, spec.in_degrees);
  }
}

bool ShardBuilder::Touch() { return std::ranges::all_of(builders_, &CsrBuilder::Touch); }

void ShardBuilder::Add(std::span<const Edge> edges, std::span<const double> weights,
                       std::span<const EdgeType> types, std::span<const Cell> cells) {
  for (CsrBuilder& builder : builders_) builder.Add({edges, weights, types, cells});
}

bool ShardBuilder::Sort() {
  if (sorted_ < builders_.size() && builders_[sorted_].Sort()) ++sorted_;
  return sorted_ == builders_.size();
}

Shard ShardBuilder::Finish(std::span<const Label> labels) && {
  std::vector<HostCsr> csrs;
  csrs.reserve(builders_.size());
  for (CsrBuilder& builder : builders_) csrs.push_back(std::move(builder).Finish());
  return MakeShard(rank_, ownership_, std::move(csrs), labels);
}

Shard MakeShard(Rank& rank, const Ownership& ownership, std::vector<HostCsr> csrs,
                std::span<const Label> labels) {
  Device& device = *rank.device;
  Shard shard{.ownership = ownership, .info = {{.bytes = labels.size_bytes()}}};
  const bool on_host = device.shares_host_memory();
  for (const HostCsr& csr : csrs) {
    shard.info.bytes += csr.bytes() + RowHeads::BytesFor(csr.offsets.back(), csr.rows(),
                                                         csr.value_bytes(), on_host);
  }
  if (!device.shares_host_memory()) device.Require(shard.info.bytes);
  shard.labels = DeviceArray<Label>(device, Array<Label>(labels.begin(), labels.end()));
  for (HostCsr& csr : csrs) {
    RowHeads heads(csr, on_host, *rank.team);
    shard.csrs.emplace_back(device, std::move(csr), std::move(heads));
  }

  shard.info.arcs = shard.out().arcs();
  shard.info.loops = shard.out().loops();
  return shard;
}

}  // namespace hopwave
