#include "engine/reach/rank_pairs.h"
#include "sharding/peer_rows.h"

#include <algorithm>
#include <array>
#include <bit>

namespace hopwave {
namespace {

// Half of what a GPU keeps of its freed memory, so that the next call finds it there.
constexpr uint64_t kMemoryShare = 64;

// The memory of the pairs that are under way at once, with a part for each of their ends.
class PairSlots {
 public:
  PairSlots(Device& device, const Ownership& ownership, size_t pairs, bool paths)
      : words_(ownership.words()),
        capacity_(std::min(ownership.vertices(), kMostPairVertices) +
                  PairLaunchView::kSpareEntries),
        count_(CountFor(device, pairs, paths)),
        visited_(device, size_t{2} * count_ * words_),
        queues_(device, size_t{2} * count_ * capacity_),
        parents_(device, paths ? queues_.size() : 0),
        sums_(device, queues_.size()) {
    device.Fill(visited_.data(), 0, visited_.bytes());
  }

  uint32_t count() const { return count_; }

  SearchView ViewOf(uint32_t end) const {
    const size_t first_entry = size_t{end} * count_ * capacity_;
    return {.words = words_,
            .target = kNoVertex,
            .capacity = capacity_,
            .widest = capacity_,
            .reversed = end == 1,
            .visited = visited_.data() + size_t{end} * count_ * words_,
            .queue = queues_.data() + first_entry,
            .parents = parents_.size() > 0 ? parents_.data() + first_entry : nullptr,
            .scratch = sums_.data() + first_entry};
  }

 private:
  uint32_t CountFor(Device& device, size_t pairs, bool paths) const {
    const uint64_t entry_bytes = sizeof(uint64_t) + (paths ? 2 : 1) * sizeof(Vertex);
    const uint64_t slot_bytes = 2 * (words_ * sizeof(Word) + capacity_ * entry_bytes);
    const uint64_t fitting = device.info().memory_bytes / kMemoryShare / slot_bytes;
    return static_cast<uint32_t>(
        std::min<uint64_t>({std::bit_ceil(pairs), std::max<uint64_t>(fitting, 1),
                            device.kernels<PairKernels>().most_slots()}));
  }

  uint32_t words_;
  uint32_t capacity_;
  uint32_t count_;
  DeviceArray<Word> visited_;
  DeviceArray<Vertex> queues_;
  DeviceArray<Vertex> parents_;
  DeviceArray<uint64_t> sums_;
};

}  // namespace

void ReachPairs::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const ShardView shard = shards.On(worker);
  const Ownership& ownership = shard.ownership;
  const IndexRange own = ShareOf(answers.size(), rank.index, rank.count);
  if (own.size() == 0) return;
  Device& device = *rank.device;
  const bool paths = !steps.empty();
  const PairSlots slots(device, ownership, own.size(), paths);
  const DeviceFilter device_filter(device);
  PeerRows peers(device, ownership);
  const Mirror own_starts(device, starts.subspan(2 * own.begin, 2 * own.size() + 1));
  const Mirror device_vertices(device, vertices);
  const Mirror avoided(device, rules.filter.avoid);
  const Mirror own_answers(device, answers.subspan(own.begin, own.size()));
  const uint64_t most_hops = std::min<uint64_t>({budget / PairLaunchView::kLeastLevelCost + 1,
                                                 ownership.vertices(), rules.limits().max_depth});
  const DeviceArray<PathStep> own_steps(device, paths ? own.size() * (most_hops + 1) : 0);
  std::array<uint64_t, 2> counts{};
  const Mirror cursors(device, std::span<uint64_t>(counts));

  PairLaunchView launch{.slots = slots.count(),
                        .limits = rules.limits(),
                        .budget = budget,
                        .typed = typed,
                        .pairs = static_cast<uint32_t>(own.size()),
                        .starts = own_starts.data(),
                        .vertices = device_vertices.data(),
                        .avoided = avoided.data(),
                        .avoided_count = static_cast<uint32_t>(rules.filter.avoid.size()),
                        .answers = own_answers.data(),
                        .steps = own_steps.data(),
                        .cursors = cursors.data()};
  const EdgeFilter filter = device_filter.Set(rules.filter);
  peers.Set(shard);
  for (uint32_t end = 0; end < 2; ++end) {
    launch.ends[end] = peers.Widen(slots.ViewOf(end), rules.direction);
    launch.ends[end].filter = filter;
  }
  Upload(own_starts, device_vertices, avoided);
  device.Fill(cursors.data(), 0, sizeof(counts));
  device.kernels<PairKernels>().Reach(launch);
  rank.communicator->Wait();  // Unlike a copy to the host, it can be interrupted.
  own_answers.Download();
  cursors.Download();
  device.Wait();
  if (!paths) return;

  Array<PathStep>& found = steps[rank.index];
  ResizeForOverwrite(found, counts[1]);
  device.Copy(found.data(), own_steps.data(), found.size() * sizeof(PathStep));
  device.Wait();
}

}  // namespace hopwave
