// Batches of changes. Writers queue, and whoever is first applies all that are waiting, and logs
// them with one sync.

#include <absl/cleanup/cleanup.h>

#include <utility>

#include "engine/catalog/catalog.h"
#include "engine/catalog/catalog_entry.h"
#include "engine/catalog/folding.h"
#include "engine/catalog/resolve.h"
#include "engine/catalog/revision.h"

namespace hopwave {

struct Catalog::Request {
  Stage stage;
  std::shared_ptr<const EdgeBatch> batch;
  BatchResult result;
  std::exception_ptr error;
  bool taken = false;  // These two change under the catalog's mutex.
  bool done = false;
};

// The batches for one stage that a leader has applied, and that no one can see yet.
class Catalog::Group {
 public:
  Group(Catalog& catalog, Entry& entry, Stage stage)
      : catalog_(catalog), entry_(entry), stage_(stage) {}

  void Add(Request& request, Checkpoint checkpoint) {
    try {
      const std::shared_ptr<const Graph> before =
          last_ ? last_ : catalog_.Find(entry_.name, stage_);
      std::optional<Change> change;
      Graph graph = Apply(*before, *request.batch, change, request.result, checkpoint);
      checkpoint();
      if (!change) return StoreWhole(request, std::move(graph), checkpoint);
      change->version = graph.version_ = entry_.last_version + changes_.size() + 1;
      request.result.graph = last_ = std::make_shared<Graph>(std::move(graph));
      changes_.push_back(std::move(*change));
      requests_.push_back(&request);
    } catch (...) {
      request.error = std::current_exception();
    }
  }

  // Returns whether they are all in.
  bool Commit() {
    const std::vector<Request*> requests = std::exchange(requests_, {});
    std::vector<Change> changes = std::exchange(changes_, {});
    const std::shared_ptr<Graph> last = std::exchange(last_, nullptr);
    if (requests.empty()) return true;
    try {
      if (entry_.store) entry_.store->Log(stage_, changes);
    } catch (...) {
      for (Request* request : requests) request->error = std::current_exception();
      return false;
    }
    if (entry_.store) last->upkeep_.log_bytes = entry_.store->LogAt(stage_)->bytes();
    entry_.last_version = last->version();
    entry_.staging = StagingAfter();
    if (entry_.compacted == &last->topology().base())
      std::ranges::move(changes, std::back_inserter(entry_.since));
    for (Request* request : requests) ForgetAbsentMembers(*request, *last);
    catalog_.Replace(entry_, stage_, last);
    catalog_.NoteBacklog(*last, stage_);
    for (const Request* request : requests) TellLoads(*request);
    return true;
  }

 private:
  Staging StagingAfter() const {
    return {entry_.staging.keeps_after, entry_.staging.overtaken || stage_ == Stage::kActive};
  }

  // A set remembers the members that its graph lacks, and a removal is meant for those too.
  void ForgetAbsentMembers(Request& request, Graph& graph) try {
    const IdMap& erased = request.batch->remove_vertices;
    if (erased.size() == 0 || request.result.missing == 0) return;
    const auto before = graph.vertex_sets();
    for (const auto& [name, set] : before.List()) {
      const IdMap& absent = set->absent();
      Array<uint32_t> found;
      for (uint32_t i = 0; absent.size() > 0 && i < erased.size(); ++i) {
        if (const auto member = absent.Find(erased.IdAt(Position{i})))
          found.push_back(IndexOf(*member));
      }
      if (found.empty()) continue;
      SortDistinct(found);
      const auto rest =
          std::make_shared<VertexSet>(Array<Vertex>(set->vertices().begin(), set->vertices().end()),
                                      absent.Without(found).Flat());
      rest->serial = ++entry_.last_serial;
      if (entry_.store) entry_.store->Put(graph, stage_, name, *rest, NeverStop);
      graph.items_.vertex_sets.Put(name, rest);
    }
  } catch (...) {
    request.error = std::current_exception();
  }

  void StoreWhole(Request& request, Graph graph, Checkpoint checkpoint) {
    const Request* const earlier = requests_.empty() ? nullptr : requests_.front();
    if (!Commit()) std::rethrow_exception(earlier->error);
    request.result.graph =
        catalog_.Install(entry_, stage_, std::move(graph), StagingAfter(), checkpoint);
    TellLoads(request);
  }

  void TellLoads(const Request& request) {
    const std::lock_guard lock(catalog_.mutex_);
    for (Loading* load : entry_.loads) {
      if (stage_ == Stage::kActive || load->stage() == stage_)
        load->batches_.push_back(request.batch);
    }
  }

  Catalog& catalog_;
  Entry& entry_;
  Stage stage_;
  std::vector<Request*> requests_;
  std::vector<Change> changes_;
  std::shared_ptr<Graph> last_;
};

// The same version on another topology, with its items.
Graph Catalog::Successor(const Graph& graph, std::shared_ptr<const Topology> topology,
                         Checkpoint checkpoint) {
  Graph next = Searchable(graph.name(), std::move(topology));
  next.version_ = graph.version_;
  next.origin_ = graph.origin_;
  next.upkeep_ = graph.upkeep_;
  next.succession_ = graph.succession_;
  next.lineage_ = graph.lineage_;
  next.turnover_ = graph.turnover_;
  next.items_ = Heir(graph, next, checkpoint).Follow();
  return next;
}

// Gives no `change` if the batch needed a new base, which a log cannot lead to. That takes a graph
// that had no edges, or more new vertices or texts than there was room for.
Graph Catalog::Apply(const Graph& graph, const EdgeBatch& batch, std::optional<Change>& change,
                     BatchResult& counts, Checkpoint checkpoint) {
  BatchPlan plan(graph, batch);
  counts.new_vertices = plan.arrivals.size();
  const auto revise = [&](const Graph& before, const Change& by) {
    Graph next =
        Successor(before, Revised(before.shared_topology(), {&by, 1}, checkpoint), checkpoint);
    next.turnover_ = next.lineage().Record(by);
    return next;
  };
  if (!SetsTraits(graph, batch) && graph.topology().HasRoomFor(plan.ids, plan.traits)) {
    change = Resolve(graph, batch, plan, counts, checkpoint);
    return revise(graph, *change);
  }
  FoldedRows rows(graph.topology(), plan.ids, plan.traits);
  const Graph roomy = Successor(graph, Fold(rows, checkpoint), checkpoint);
  return revise(roomy, Resolve(roomy, batch, BatchPlan(roomy, batch), counts, checkpoint));
}

BatchResult Catalog::Revise(std::string_view name, Stage stage, EdgeBatch batch,
                            Checkpoint checkpoint) {
  const Visit entry = EnterKnown(name, stage);
  AwaitUpkeep(entry->name, stage, batch, checkpoint);
  Request request{stage, std::make_shared<const EdgeBatch>(std::move(batch))};

  std::unique_lock lock(mutex_);
  entry->requests.push_back(&request);
  if (entry->has_leader) {
    absl::Cleanup leave = [&] { entry->requests.remove(&request); };
    Seat* const seat = checkpoint.seat();
    if (seat != nullptr) seat->StepAside();
    const absl::Cleanup step_back = [&] {
      if (seat != nullptr) seat->StepBack();
    };
    while (!entry->led.wait_for(lock, kCheckpointInterval,
                                [&] { return request.done || !entry->has_leader; })) {
      if (!request.taken) checkpoint();
    }
    std::move(leave).Cancel();
  }
  if (!request.done) {
    entry->has_leader = true;
    lock.unlock();
    Lead(*entry, request, checkpoint);
  } else {
    lock.unlock();
  }
  if (request.error) std::rethrow_exception(request.error);
  return request.result;
}

// Only the leader's own batch heeds its deadline, since no other caller's can be asked from here.
void Catalog::Lead(Entry& entry, Request& own, Checkpoint checkpoint) {
  std::list<Request*> requests;
  const absl::Cleanup hand_over = [&] {
    const std::lock_guard lock(mutex_);
    entry.requests.remove(&own);
    for (Request* request : requests) request->done = true;
    entry.has_leader = false;
    entry.led.notify_all();
  };
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  {
    const std::lock_guard lock(mutex_);
    requests.swap(entry.requests);
    for (Request* request : requests) request->taken = true;
  }
  for (const Stage stage : kStages) {
    Group group(*this, entry, stage);
    for (Request* request : requests) {
      if (request->stage == stage)
        group.Add(*request, request == &own ? checkpoint : Checkpoint(NeverStop));
    }
    group.Commit();
  }
}

}  // namespace hopwave
