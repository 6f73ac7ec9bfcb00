#include "engine/rank_worker.h"

#include <algorithm>
#include <type_traits>

#include "base/stopwatch.h"

namespace hopwave {

bool RankWorker::Run(const Job& job) {
  return std::visit(
      [this](const auto& kind) {
        if constexpr (std::is_void_v<decltype(Do(kind))>) {
          Do(kind);
          return true;
        } else {
          return Do(kind);
        }
      },
      job);
}

void RankWorker::Do(const job::PrepareWarmUp& /*job*/) {
  rank_.device->Bind();
  warm_up_ = DeviceArray<Word>(*rank_.device, WarmUpWords(rank_));
}

void RankWorker::Do(const job::WarmUp& /*job*/) { WarmUp(rank_, warm_up_.data()); }

void RankWorker::Do(const job::RequireRoom& job) {
  rank_.device->Require(job.device_bytes);
  if (job.host_bytes > 0) HostBudget().Require(job.host_bytes);
}

void RankWorker::Do(const job::AddParcel& job) {
  if (rank_.index == job.holder) parcels_[job.parcel].assign(job.bytes.begin(), job.bytes.end());
}

void RankWorker::Do(const job::FetchParcel& job) {
  if (rank_.index == job.holder) std::ranges::copy(parcels_.at(job.parcel), job.bytes.begin());
}

void RankWorker::Do(const job::DropParcel& job) { parcels_.erase(job.parcel); }

void RankWorker::Do(const job::AddPinned& job) {
  if (rank_.index != 0) return;
  *job.start = (pinned_[job.block] = {*rank_.device, job.size, Placement::kPinned}).data();
}

void RankWorker::Do(const job::DropPinned& job) { pinned_.erase(job.block); }

void RankWorker::Do(const job::BeginShard& job) {
  graphs_[job.graph].builder.emplace(job.spec, rank_);
}

void RankWorker::Do(const job::AddEdges& job) {
  graphs_.at(job.graph).builder->Add(job.edges, job.weights, job.types);
}

bool RankWorker::Do(const job::SortShard& job) { return graphs_.at(job.graph).builder->Sort(); }

void RankWorker::Do(const job::BeginSide& job) {
  graphs_[job.graph].fillers.emplace_back(job.spec, rank_);
}

void RankWorker::Do(const job::AppendRows& job) {
  graphs_.at(job.graph).fillers.back().Append(job.block);
}

void RankWorker::Do(const job::FinishShard& job) {
  Resident& graph = graphs_.at(job.graph);
  graph.shard = graph.builder ? std::move(*graph.builder).Finish(job.labels)
                              : CsrFiller::Finish(std::move(graph.fillers), job.labels);
  graph.builder.reset();
  job.shards[rank_.index] = graph.shard->info;
  if (!job.edges.empty()) job.edges[rank_.index] = graph.shard->edges();
}

void RankWorker::Do(const job::LinkShards& job) {
  Resident& graph = graphs_.at(job.graph);
  graph.peers.emplace(*rank_.device, graph.shard->ownership, job.edges);
}

void RankWorker::Do(const job::ShareShard& job) {
  Resident& graph = graphs_.at(job.graph);
  job.shards[rank_.index] = graph.host_shard.emplace(*rank_.device, *graph.shard).edges();
}

void RankWorker::Do(const job::FetchDegrees& job) {
  FetchDegrees(rank_, *graphs_.at(job.graph).shard, job.side, job.degrees);
}

void RankWorker::Do(const job::FetchRows& job) {
  FetchRows(rank_, *graphs_.at(job.graph).shard, job.side, job.block);
}

void RankWorker::Do(const job::AddSearch& job) {
  Resident& graph = graphs_.at(job.search.graph);
  const PeerRows* const peers = job.queues.empty() ? nullptr : &*graph.peers;
  graph.searches.try_emplace(job.search.slot, rank_, *graph.shard, peers, job.arcs, tuning_);
  if (peers != nullptr) job.queues[rank_.index] = Find(job.search).queue();
}

void RankWorker::Do(const job::DropSearch& job) {
  graphs_.at(job.search.graph).searches.erase(job.search.slot);
}

void RankWorker::Do(const job::AddBatch& job) {
  batches_.try_emplace(job.batch, rank_, *graphs_.at(job.graph).shard, job.arcs, tuning_, job.spec);
}

void RankWorker::Do(const job::DropBatch& job) {
  rank_.device->Wait();
  batches_.erase(job.batch);
}

void RankWorker::Do(const job::ReachPairs& job) {
  const Resident& graph = graphs_.at(job.graph);
  ReachPairsOnRank(rank_, graph.shard->ownership, *graph.peers, job.task);
}

void RankWorker::Do(const job::CountEdges& job) {
  CountEdgesOnRank(rank_, *graphs_.at(job.graph).shard, job.direction, job.vertices, job.degrees);
}

void RankWorker::Do(const job::ListSubgraph& job) {
  ListSubgraphOnRank(rank_, *graphs_.at(job.graph).shard, job.task);
}

void RankWorker::Do(const job::DropShard& job) {
  rank_.device->Wait();  // A search may have left its last clearing queued.
  graphs_.erase(job.graph);
}

void RankWorker::Do(const job::Scatter& job) {
  job.times[rank_.index] += ScatterOnRank(rank_, job.task);
}

void RankWorker::Do(const job::Gather& job) {
  job.times[rank_.index] += GatherOnRank(rank_, job.task);
}

void RankWorker::Do(const job::AddMatrix& job) {
  matrices_.try_emplace(job.matrix.id, *rank_.device, job.matrix.bytes_each());
  mover_.Reserve(job.matrix);
  if (!job.parts.empty()) job.parts[rank_.index] = Find(job.matrix);
}

void RankWorker::Do(const job::DropMatrix& job) {
  matrices_.erase(job.matrix);
  if (matrices_.empty()) mover_.Release();
}

void RankWorker::Do(const job::WriteRows& job) {
  mover_.Write(job.matrix, Find(job.matrix), job.rows, job.bytes.data());
}

void RankWorker::Do(const job::ReadRows& job) {
  mover_.Read(job.matrix, Find(job.matrix), job.rows, job.bytes.data());
}

void RankWorker::Do(const job::MeasureInEdges& job) {
  MeasureOnRank(rank_, *graphs_.at(job.graph).shard, job.weighted, job.degrees);
}

void RankWorker::Do(const job::SampleInEdges& job) {
  job.times[rank_.index] += SampleOnRank(rank_, *graphs_.at(job.graph).shard, job.task);
}

void RankWorker::Do(const job::IndexInEdges& job) {
  Resident& graph = graphs_.at(job.graph);
  if (GathersRows(rank_) && !graph.halo) graph.halo = std::make_shared<Halo>(rank_, *graph.shard);
  // The first process has the graph's own index.
  const bool last = rank_.processes == nullptr || rank_.index == 0;
  auto edges = std::make_shared<OwnEdges>(rank_, job.edges, graph.shard->ownership.rows(), last);
  edges->halo = graph.halo;
  graph.indexes[job.scaling] = std::move(edges);
}

void RankWorker::Do(const job::BeginHop& job) {
  const HopSpec& spec = job.spec;
  Resident& graph = graphs_.at(job.graph);
  const Hop::Memory memory{.from = Find(spec.from),
                           .to = spec.host != nullptr ? nullptr : Find(spec.to)};
  auto edges = spec.whole_graph ? graph.indexes.at(spec.scaling)
                                : std::make_shared<const OwnEdges>(rank_, spec);
  hops_.try_emplace(job.hop, rank_, tuning_, spec, memory, std::move(edges),
                    graph.shard->in_edges(rank_.index, spec.weighted));
}

void RankWorker::Do(const job::DropHop& job) { hops_.erase(job.hop); }

bool RankWorker::Do(const job::RunSearch& job) {
  Search& search = Find(job.search);
  if (job.start) search.Start(*job.start, Role::kAlone, job.queues);
  if (!search.Resume()) return false;
  if (rank_.index == 0) search.Report(*job.outcome);
  if (search.reached() <= job.columns.vertices.size()) search.Export(job.columns);
  return true;
}

bool RankWorker::Do(const job::RunPair& job) {
  auto& pairs = graphs_.at(job.source_end.graph).pairs;
  const uint32_t slot = job.source_end.slot;
  if (job.start) {
    pairs.insert_or_assign(slot,
                           PairSearch(Find(job.source_end), Find(job.target_end), *job.start));
  }
  const bool done = pairs.at(slot).Resume(tuning_.turn);
  if (done && rank_.index == 0) *job.outcome = pairs.at(slot).outcome();
  return done;
}

bool RankWorker::Do(const job::RunBatch& job) {
  BatchSearch& batch = batches_.at(job.batch);
  if (!job.start.empty()) batch.Start(job.start);
  const bool done = batch.Resume();
  if (done && rank_.index == 0) *job.outcome = batch.outcome();
  return done;
}

void RankWorker::Do(const job::ExportBatch& job) {
  batches_.at(job.batch).Export(job.search, job.vertices);
}

void RankWorker::Do(const job::Expand& job) {
  const uint64_t degree_sum = Find(job.search).Expand(job.sources, job.neighbors);
  if (rank_.index == 0) *job.degree_sum = degree_sum;
}

bool RankWorker::Do(const job::RunHop& job) {
  const Stopwatch watch;
  Hop& hop = hops_.at(job.hop);
  if (job.first_column) hop.Start(*job.first_column);
  const bool done = hop.Resume();
  job.times[rank_.index] += watch.elapsed();
  return done;
}

}  // namespace hopwave
