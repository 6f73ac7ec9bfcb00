#include "engine/aggregate/halo.h"

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "kernels/reduce/tensor_kernels.h"

namespace hopwave {
namespace {

// Distinct rows, numbered in the order in which they first come.
class RowList {
 public:
  explicit RowList(size_t expected) {
    numbers_.reserve(expected);
    rows.reserve(expected);
  }

  uint32_t Add(uint32_t row) {
    const auto [entry, added] = numbers_.try_emplace(row, static_cast<uint32_t>(rows.size()));
    if (added) rows.push_back(row);
    return entry->second;
  }

  Array<uint32_t> rows;

 private:
  absl::flat_hash_map<uint32_t, uint32_t, absl::Hash<uint32_t>, std::equal_to<>,
                      HostAllocator<std::pair<const uint32_t, uint32_t>>>
      numbers_;
};

Array<uint32_t> ListBits(std::span<const Word> bits) {
  Array<uint32_t> listed;
  ForEachBitIn(bits, [&](uint32_t bit) { listed.push_back(bit); });
  return listed;
}

}  // namespace

Halo::Halo(Rank& rank, const ShardView& shard) {
  Device& device = *rank.device;
  const Ownership& ownership = shard.ownership;
  Array<Word> needed(ownership.words(), 0);
  Array<Word> wanted(ownership.words(), 0);
  for (uint32_t row = 0; row < ownership.RowsAmong(ownership.vertices(), rank.index); ++row) {
    SetBit(needed.data(), ownership.BaseOf(rank.index) + row);
    SetBit(wanted.data(), ownership.BaseOf(rank.index) + row);
  }
  {
    const Mirror needs(device, std::span<Word>(needed));
    const Mirror wants(device, std::span<Word>(wanted));
    Upload(needs, wants);
    device.Wait();  // If the launch fails, the arrays go.
    device.kernels<NeighborKernels>().MarkCrossings(
        {shard.edges().in, shard.edges().out, ownership.rows(), needs.data(), wants.data()});
    needs.Download();
    wants.Download();
    device.Wait();
  }

  const uint32_t words_each = ownership.rows() / kWordBits;
  Array<uint32_t> before(needed.size());
  uint32_t count = 0;
  for (uint32_t word = 0; word < needed.size(); count += CountBits(needed[word++])) {
    if (word % words_each == 0) gathered_starts_.push_back(count);
    before[word] = count;
  }
  gathered_starts_.push_back(count);
  needed_ = {device, std::move(needed)};
  needed_before_ = {device, std::move(before)};

  std::vector<Array<uint32_t>> lists(rank.count);
  for (size_t peer = 0; peer < rank.count; ++peer) {
    lists[peer] = ListBits(std::span(wanted).subspan(peer * words_each, words_each));
  }
  Keep(rank, lists);
}

Halo::Halo(Rank& rank, const Matrix& from, std::span<const uint32_t> sources,
           std::span<const uint64_t> starts, Array<uint32_t>& numbers)
    : gathered_starts_{0} {
  const auto sources_of = [&](uint32_t peer) {
    return sources.subspan(starts[peer], starts[peer + 1] - starts[peer]);
  };
  const std::span<const uint32_t> own = sources_of(rank.index);
  std::vector<RowList> needed;
  while (needed.size() < rank.count) needed.emplace_back(own.size() / rank.count);
  numbers.resize(own.size());
  for (size_t i = 0; i < own.size(); ++i) {
    numbers[i] = needed[own[i] / from.stride].Add(own[i] % from.stride);
  }
  for (const RowList& list : needed) gathered_starts_.push_back(gathered_rows() + list.rows.size());
  for (size_t i = 0; i < own.size(); ++i) numbers[i] += gathered_starts_[own[i] / from.stride];

  const uint32_t base = rank.index * from.stride;
  std::vector<Array<uint32_t>> wanted(rank.count);
  wanted[rank.index] = std::move(needed[rank.index].rows);
  for (uint32_t peer = 0; peer < rank.count; ++peer) {
    if (peer == rank.index) continue;
    RowList list(sources_of(peer).size() / rank.count);
    for (const uint32_t source : sources_of(peer)) {
      if (source - base < from.stride) list.Add(source - base);
    }
    wanted[peer] = std::move(list.rows);
  }
  Keep(rank, wanted);
}

void Halo::Keep(Rank& rank, std::span<const Array<uint32_t>> wanted) {
  Array<uint32_t> rows;
  sent_starts_ = {0};
  for (uint32_t peer = 0; peer < rank.count; ++peer) {
    if (peer != rank.index) rows.insert(rows.end(), wanted[peer].begin(), wanted[peer].end());
    sent_starts_.push_back(rows.size());
  }
  rows.insert(rows.end(), wanted[rank.index].begin(), wanted[rank.index].end());
  rows_ = {*rank.device, std::move(rows)};
}

void Halo::Gather(Rank& rank, const std::byte* own, uint64_t step, uint64_t bytes, std::byte* sent,
                  std::byte* gathered) const {
  const auto pack = [&](uint64_t begin, uint64_t end, std::byte* to) {
    if (begin == end) return;
    rank.device->kernels<TensorKernels>().CopyRows({.to = to,
                                                    .from = own,
                                                    .from_rows = rows_.data() + begin,
                                                    .count = static_cast<uint32_t>(end - begin),
                                                    .row_bytes = bytes,
                                                    .from_step = step});
  };
  const UnevenParts parts{gathered, bytes, gathered_starts_};
  pack(0, sent_rows(), sent);
  pack(sent_rows(), rows_.size(), parts.of(rank.index).data());
  rank.communicator->Exchange({sent, bytes, sent_starts_}, parts);
}

}  // namespace hopwave
