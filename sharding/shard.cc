#include "sharding/shard.h"

#include <algorithm>
#include <utility>

namespace hopwave {

DeviceCsr::DeviceCsr(Device& device, HostCsr csr, RowHeads heads)
    : offsets_(device, std::move(csr.offsets)),
      neighbors_(device, std::move(csr.neighbors)),
      heads_(device, std::move(heads.heads)),
      degrees_(device, std::move(heads.degrees)),
      types_(device, std::move(csr.types)),
      weights_(device, std::move(csr.weights)),
      loops_(csr.loops) {
  Array<const Cell*> table;
  csr.columns.emplace_back();
  for (Array<Cell>& column : csr.columns) {
    table.push_back(columns_.emplace_back(device, std::move(column)).data());
  }
  table_ = {device, std::move(table)};
}

void DeviceCsr::SetWeightColumn(Device& device, Array<Cell> cells) {
  columns_.back() = {device, std::move(cells)};
  const Cell* const start = columns_.back().data();
  device.Copy(static_cast<void*>(table_.data() + table_.size() - 1),
              static_cast<const void*>(&start), sizeof(start));
  device.Wait();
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
  const auto columns_of = [&](const HostCsr& csr) {
    return RowHeads::ColumnsFor(csr.offsets.back(), csr.rows(), device.shares_host_memory());
  };
  for (const HostCsr& csr : csrs) {
    shard.info.bytes += csr.bytes() + RowHeads::BytesFor(columns_of(csr), csr.rows());
  }
  if (!device.shares_host_memory()) device.Require(shard.info.bytes);
  shard.labels = DeviceArray<Label>(device, Array<Label>(labels.begin(), labels.end()));
  for (HostCsr& csr : csrs) {
    RowHeads heads(csr, columns_of(csr), *rank.team);
    shard.csrs.emplace_back(device, std::move(csr), std::move(heads));
  }

  const uint32_t full_rounds = ownership.vertices() / ownership.ranks();
  const bool in_last_round =
      IndexOf(ownership.PlaceOf(rank.index, full_rounds)) < ownership.vertices();
  shard.info.vertices = full_rounds + (in_last_round ? 1 : 0);
  shard.info.arcs = shard.out().arcs();
  shard.info.loops = shard.out().loops();
  return shard;
}

}  // namespace hopwave
