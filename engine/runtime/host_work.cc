#include "engine/runtime/host_work.h"

#include <algorithm>

#include "base/bits.h"

namespace hopwave {
namespace {

constexpr size_t kLeastShared = 4 * kHostWorkGrain;
constexpr size_t kMostPerJob = 64 * kHostWorkGrain;

struct HostWork {
  const absl::FunctionRef<void(IndexRange)>* work;
  IndexRange all;

  void Run(RankWorker& worker) const {
    const Rank& rank = worker.rank();
    if (rank.follows()) return;
    const uint32_t ranks = rank.processes != nullptr ? 1 : rank.count;
    rank.team->ForEachInPart(all.size(), kHostWorkGrain, rank.index, ranks, [&](IndexRange part) {
      (*work)({all.begin + part.begin, all.begin + part.end});
    });
  }

  void List(Routes& /*routes*/) {}
};

}  // namespace

void ShareOut(Scheduler& scheduler, size_t count, absl::FunctionRef<void(IndexRange)> work) {
  if (count < kLeastShared) return work({0, count});
  for (size_t begin = 0; begin < count; begin += kMostPerJob) {
    scheduler.Run(HostWork{&work, {begin, std::min(begin + kMostPerJob, count)}});
  }
}

}  // namespace hopwave
