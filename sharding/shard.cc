#include "sharding/shard.h"

#include <utility>

namespace hopwave {

DeviceCsr::DeviceCsr(Device& device, HostCsr csr)
    : offsets_(device, std::move(csr.offsets)),
      neighbors_(device, std::move(csr.neighbors)),
      first_(device, std::move(csr.first)),
      nonempty_(device, std::move(csr.nonempty)),
      weights_(device, std::move(csr.weights)),
      loops_(csr.loops) {}

ShardBuilder::ShardBuilder(const ShardSpec& spec, Rank& rank)
    : ownership_(spec.ownership), rank_(rank) {
  if (spec.undirected) {
    builders_.emplace_back(ownership_, rank.index, RowEnd::kEither, /*deduplicate=*/true,
                           spec.weights, spec.out_degrees, *rank.team);
  } else {
    builders_.emplace_back(ownership_, rank.index, RowEnd::kFrom, spec.deduplicate, Weights::kNone,
                           spec.out_degrees, *rank.team);
    builders_.emplace_back(ownership_, rank.index, RowEnd::kTo, spec.deduplicate, spec.weights,
                           spec.in_degrees, *rank.team);
  }
}

void ShardBuilder::Add(std::span<const Edge> edges, std::span<const double> weights) {
  for (CsrBuilder& builder : builders_) builder.Add(edges, weights);
}

bool ShardBuilder::Sort() {
  if (sorted_ < builders_.size() && builders_[sorted_].Sort()) ++sorted_;
  return sorted_ == builders_.size();
}

Shard ShardBuilder::Finish(std::span<const Label> labels) && {
  Device& device = *rank_.device;
  Shard shard{.ownership = ownership_, .info = {.bytes = labels.size_bytes()}};
  std::vector<HostCsr> csrs;
  for (CsrBuilder& builder : builders_) {
    shard.info.bytes += csrs.emplace_back(std::move(builder).Finish()).bytes();
  }
  if (!device.shares_host_memory()) device.Require(shard.info.bytes);
  shard.labels = DeviceArray<Label>(device, Array<Label>(labels.begin(), labels.end()));
  for (HostCsr& csr : csrs) shard.csrs.emplace_back(device, std::move(csr));

  const uint32_t full_rounds = ownership_.vertices() / ownership_.ranks();
  const bool in_last_round = ownership_.PlaceOf(rank_.index, full_rounds) < ownership_.vertices();
  shard.info.vertices = full_rounds + (in_last_round ? 1 : 0);
  shard.info.arcs = shard.out().arcs();
  shard.info.loops = shard.out().loops();
  return shard;
}

}  // namespace hopwave
