#include "engine/index/keeper.h"

namespace hopwave {
namespace {

// How many edges searches read in the time of a build.
uint64_t EdgesPerBuild(const Graph& graph) {
  return (uint64_t{1} << 16) + 16 * graph.info().vertices + 4 * graph.info().arcs;
}

// Repairs only ever weaken labels. Renewing those that still answer may take this share of the
// time.
constexpr uint64_t kRenewalShare = 16;

}  // namespace

std::shared_ptr<const ReachIndex> IndexKeeper::For(const Graph& graph) {
  std::unique_lock lock(mutex_);
  Meet(graph);

  const std::shared_ptr<ReachIndex> index = index_;
  lock.unlock();
  return index && index->Follow(graph) ? index : nullptr;
}

void IndexKeeper::Note(const Graph& graph, const IndexUse& use) {
  const std::lock_guard lock(mutex_);
  counts_.pairs += use.pairs;
  // One that was put to no index may have met a new one on its way to the devices.
  counts_.settled = std::min(counts_.settled + use.settled, counts_.pairs);
  if (!graph.scheduler().tuning().indexes_by_itself || building_ || !WouldRenew(graph)) return;
  edges_ += use.edges;
  const bool can_wait = failure_ || (index_ && index_->whole());
  if (edges_ < (can_wait ? kRenewalShare : 1) * EdgesPerBuild(graph)) return;
  // No call asked for it, so it leaves calls as much as it takes.
  if (2 * ReachLabels::BytesToBuild(graph.topology()) <= HostBudget().available()) Start(graph);
}

void IndexKeeper::Meet(const Graph& graph) {
  numbering_ = std::max(numbering_, graph.topology().numbering());
  if (index_ && index_->built().numbering < numbering_) index_.reset();
}

bool IndexKeeper::WouldRenew(const Graph& graph) const {
  return graph.topology().numbering() >= numbering_ &&
         (!index_ || index_->built() < Standing::Of(graph));
}

void IndexKeeper::GiveWay() {
  const std::lock_guard lock(mutex_);
  if (asked_for_) return;
  index_.reset();
  edges_ = 0;
}

// The thread does not hold the graph, so that the last to let go of that stops the build.
void IndexKeeper::Start(const Graph& graph) {
  const auto build = [this](const std::stop_token& stop, std::shared_ptr<const Topology> topology,
                            Turnover turnover) {
    const auto heed_stop = [&] {
      if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "the graph is gone");
    };
    std::shared_ptr<ReachIndex> index;
    std::exception_ptr failure;
    try {
      index = std::make_shared<ReachIndex>(*topology, turnover, heed_stop);
    } catch (...) {
      failure = std::current_exception();
    }
    topology.reset();
    const std::lock_guard lock(mutex_);
    if (index) {
      index_.swap(index);
      ++counts_.builds;
    }
    failure_ = failure;
    building_ = false;
    finished_.notify_all();
  };
  builder_ = std::jthread(build, graph.shared_topology(), graph.turnover());
  building_ = true;
  edges_ = 0;
}

void IndexKeeper::Build(const Graph& graph, Checkpoint checkpoint) {
  std::unique_lock lock(mutex_);
  asked_for_ = true;
  for (bool started = false; WouldRenew(graph);) {
    if (!building_) {
      if (std::exchange(started, true) && failure_) std::rethrow_exception(failure_);
      HostBudget().Require(ReachLabels::BytesToBuild(graph.topology()));

      Start(graph);
    }
    finished_.wait_for(lock, kCheckpointInterval);
    checkpoint();
  }
}

// It leaves repairs to the next query, since each write's reply has this.
IndexInfo IndexKeeper::Describe(const Graph& graph) {
  const std::lock_guard lock(mutex_);
  IndexInfo info = counts_;
  Meet(graph);
  const bool holds = index_ && index_->built() <= Standing::Of(graph);
  if (holds) info.state = IndexState::kStale;
  if (building_) info.state = IndexState::kBuilding;
  if (holds && index_->whole()) info.state = IndexState::kReady;
  info.bytes = holds ? index_->bytes() : 0;
  return info;
}

IndexInfo DescribeIndex(const Graph& graph) { return IndexKeeper::Of(graph).Describe(graph); }

void DropUnaskedIndex(const Graph& graph) { IndexKeeper::Of(graph).GiveWay(); }

void BuildIndex(const Graph& graph, Checkpoint checkpoint) {
  IndexKeeper::Of(graph).Build(graph, checkpoint);
}

}  // namespace hopwave
