#include "engine/rank_pairs.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/device_types.h"

namespace hopwave {
namespace {

// Half of what a GPU keeps of its freed memory, so that the next call finds it there.
constexpr uint64_t kMemoryShare = 64;

// The memory of the pairs that are under way at once, with a part for each of their ends.
class PairSlots {
 public:
  PairSlots(Device& device, const Ownership& ownership, size_t pairs, bool paths)
      : words_(ownership.words()),
        capacity_(std::min(ownership.vertices(), kMostPairVertices) + PairBatchView::kSpareEntries),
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
                            device.pair_kernels()->most_slots()}));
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

void ReachPairsOnRank(Rank& rank, const Ownership& ownership, const PeerRows& peers,
                      const PairTask& task) {
  const IndexRange own = ShareOf(task.answers.size(), rank.index, rank.count);
  if (own.size() == 0) return;
  Device& device = *rank.device;
  const bool paths = !task.steps.empty();
  const PairSlots slots(device, ownership, own.size(), paths);
  const DeviceTypes types(device);
  const Mirror starts(device, task.starts.subspan(2 * own.begin, 2 * own.size() + 1));
  const Mirror vertices(device, task.vertices);
  const Mirror avoided(device, task.rules.avoid);
  const Mirror answers(device, task.answers.subspan(own.begin, own.size()));
  const uint64_t most_hops =
      std::min<uint64_t>({task.budget / PairBatchView::kLeastLevelCost + 1, ownership.vertices(),
                          task.rules.limits().max_depth});
  const DeviceArray<PathStep> steps(device, paths ? own.size() * (most_hops + 1) : 0);
  std::array<uint64_t, 2> counts{};
  const Mirror cursors(device, std::span<uint64_t>(counts));

  PairBatchView batch{.slots = slots.count(),
                      .limits = task.rules.limits(),
                      .budget = task.budget,
                      .typed = task.typed,
                      .pairs = static_cast<uint32_t>(own.size()),
                      .starts = starts.data(),
                      .vertices = vertices.data(),
                      .avoided = avoided.data(),
                      .avoided_count = static_cast<uint32_t>(task.rules.avoid.size()),
                      .answers = answers.data(),
                      .steps = steps.data(),
                      .cursors = cursors.data()};
  const TypeFilter allowed = types.Set(task.rules.types);
  for (uint32_t end = 0; end < 2; ++end) {
    batch.ends[end] = peers.Widen(slots.ViewOf(end), task.rules.direction);
    batch.ends[end].types = allowed;
    batch.ends[end].max_degree = task.rules.max_degree;
  }
  Upload(starts, vertices, avoided);
  device.Fill(cursors.data(), 0, sizeof(counts));
  device.pair_kernels()->Reach(batch);
  rank.communicator->Wait();  // Unlike a copy to the host, it can be interrupted.
  answers.Download();
  cursors.Download();
  device.Wait();
  if (!paths) return;

  Array<PathStep>& found = task.steps[rank.index];
  ResizeForOverwrite(found, counts[1]);
  device.Copy(found.data(), steps.data(), found.size() * sizeof(PathStep));
  device.Wait();
}

}  // namespace hopwave
