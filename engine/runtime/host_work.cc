#include "engine/runtime/host_work.h"

#include <algorithm>

#include "base/bits.h"

namespace hopwave {
namespace {

constexpr size_t kHostWorkGrain = size_t{1} << 16;
constexpr size_t kLeastShared = 4 * kHostWorkGrain;
constexpr size_t kMostPerJob = 64 * kHostWorkGrain;

struct HostWork {
  const absl::FunctionRef<void(IndexRange)>* work;
  IndexRange all;

  void Run(RankWorker& worker) const {
    const Rank& rank = worker.rank();
    if (rank.follows()) return;
    const IndexRange grains = ShareOf(CeilDiv(all.size(), kHostWorkGrain), rank.index,
                                      rank.processes != nullptr ? 1 : rank.count);
    if (grains.size() == 0) return;
    rank.team->ForEachRange(grains.size(), 1, [&](int /*member*/, IndexRange one) {
      const size_t begin = all.begin + (grains.begin + one.begin) * kHostWorkGrain;
      (*work)({begin, std::min(begin + kHostWorkGrain, all.end)});
    });
  }
  void List(Routes& /*routes*/) {}
};

}  // namespace

void ShareOut(Scheduler& scheduler, size_t count, absl::FunctionRef<void(IndexRange)> work,
              Checkpoint checkpoint) {
  if (count < kLeastShared) return work({0, count});
  for (size_t begin = 0; begin < count; begin += kMostPerJob) {
    scheduler.Run(HostWork{&work, {begin, std::min(begin + kMostPerJob, count)}}, checkpoint);
  }
}

}  // namespace hopwave
