#include "engine/traversal/workspaces.h"

#include "engine/resident/rank_shard.h"
#include "engine/traversal/search.h"

namespace hopwave {
namespace {

// Searches take turns on the devices, so more at once would not finish sooner. A few let short ones
// pass long ones.
constexpr size_t kMostOnRanks = 4;

struct AddSearch {
  Handle<Search> search;
  ShardRef shards;
  std::span<const Vertex*> queues;

  void Run(RankWorker& worker) const {
    const Search& made =
        worker.Make(search, worker.rank(), shards.On(worker), !queues.empty(), worker.tuning());
    if (!queues.empty()) queues[worker.rank().index] = made.queue();
  }
  void List(Routes& /*routes*/) {
    if (!queues.empty()) Routes::NeedOneProcess();
  }
};

// Runs of small levels only save time, so a search does without them if rank 0 has no room.
std::unique_ptr<RankWorkspace> NewWorkspace(const Topology& topology) {
  Scheduler& scheduler = topology.scheduler();
  const uint32_t ranks = topology.ownership().ranks();
  for (bool with_runs = scheduler.reads_peers() && ranks > 1;; with_runs = false) {
    try {
      auto made = std::make_unique<RankWorkspace>(topology);
      made->queues.resize(with_runs ? ranks : 0);
      scheduler.Run(AddSearch{made->search.handle(), topology.shards(), made->queues});
      return made;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kResourceExhausted || !with_runs) throw;
    }
  }
}

}  // namespace

Workspaces::Workspaces(const Topology& topology)
    : on_host(size_t{2} * AvailableCores()),
      on_ranks(kMostOnRanks, [&topology] { return NewWorkspace(topology); }) {
  on_ranks.Borrow();
}

}  // namespace hopwave
