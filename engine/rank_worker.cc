#include "engine/rank_worker.h"

#include <type_traits>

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

void RankWorker::Do(const job::BeginShard& job) {
  graphs_[job.graph].builder.emplace(job.spec, rank_);
}

void RankWorker::Do(const job::AddEdges& job) { graphs_.at(job.graph).builder->Add(job.edges); }

bool RankWorker::Do(const job::SortShard& job) { return graphs_.at(job.graph).builder->Sort(); }

void RankWorker::Do(const job::FinishShard& job) {
  Resident& graph = graphs_.at(job.graph);
  graph.shard = std::move(*graph.builder).Finish(job.labels);
  graph.builder.reset();
  job.shards[rank_.index] = graph.shard->info;
}

void RankWorker::Do(const job::AddSearch& job) {
  Resident& graph = graphs_.at(job.search.graph);
  graph.searches.try_emplace(job.search.slot, rank_, *graph.shard, job.arcs, tuning_);
}

void RankWorker::Do(const job::DropSearch& job) {
  graphs_.at(job.search.graph).searches.erase(job.search.slot);
}

void RankWorker::Do(const job::DropShard& job) {
  rank_.device->Wait();  // A search may have left its last clearing queued.
  graphs_.erase(job.graph);
}

bool RankWorker::Do(const job::RunSearch& job) {
  Search& search = Find(job.search);
  if (job.start != nullptr) search.Start(*job.start);
  const bool done = search.Resume();
  if (done && rank_.index == 0) *job.outcome = search.outcome();
  return done;
}

void RankWorker::Do(const job::ExportSearch& job) { Find(job.search).Export(job.columns); }

void RankWorker::Do(const job::Expand& job) {
  const uint64_t degree_sum = Find(job.search).Expand(job.sources, job.neighbors);
  if (rank_.index == 0) *job.degree_sum = degree_sum;
}

}  // namespace hopwave
