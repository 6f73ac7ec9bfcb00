// What one rank holds, and how it carries out jobs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/jobs.h"
#include "engine/pair_search.h"
#include "sharding/host_shard.h"
#include "sharding/row_mover.h"

namespace hopwave {

// Lives on the rank's thread.
class RankWorker {
 public:
  RankWorker(Rank& rank, const Tuning& tuning) : rank_(rank), tuning_(tuning), mover_(rank) {}

  // Returns false if the job is to be repeated.
  bool Run(const Job& job);

 private:
  struct Resident {
    std::optional<ShardBuilder> builder;
    std::vector<CsrFiller> fillers;  // In its place, one for each side.
    std::optional<Shard> shard;
    std::optional<PeerRows> peers;
    std::optional<HostShard> host_shard;
    std::map<uint32_t, Search> searches;
    std::map<uint32_t, PairSearch> pairs;  // By the slot of the sources' end.
    std::map<Scaling, std::shared_ptr<const OwnEdges>> indexes;
    std::shared_ptr<const Halo> halo;  // Which they share.
  };

  void Do(const job::PrepareWarmUp& job);
  void Do(const job::RequireRoom& job);
  void Do(const job::AddParcel& job);
  void Do(const job::FetchParcel& job);
  void Do(const job::DropParcel& job);
  void Do(const job::AddPinned& job);
  void Do(const job::DropPinned& job);
  void Do(const job::BeginShard& job);
  void Do(const job::AddEdges& job);
  bool Do(const job::SortShard& job);
  void Do(const job::BeginSide& job);
  void Do(const job::AppendRows& job);
  void Do(const job::FinishShard& job);
  void Do(const job::LinkShards& job);
  void Do(const job::ShareShard& job);
  void Do(const job::FetchDegrees& job);
  void Do(const job::FetchRows& job);
  void Do(const job::AddSearch& job);
  void Do(const job::DropSearch& job);
  void Do(const job::AddBatch& job);
  void Do(const job::DropBatch& job);
  void Do(const job::ReachPairs& job);
  void Do(const job::CountEdges& job);
  void Do(const job::ListSubgraph& job);
  void Do(const job::DropShard& job);
  void Do(const job::Scatter& job);
  void Do(const job::Gather& job);
  void Do(const job::AddMatrix& job);
  void Do(const job::DropMatrix& job);
  void Do(const job::WriteRows& job);
  void Do(const job::ReadRows& job);
  void Do(const job::MeasureInEdges& job);
  void Do(const job::SampleInEdges& job);
  void Do(const job::IndexInEdges& job);
  void Do(const job::BeginHop& job);
  void Do(const job::DropHop& job);
  void Do(const job::WarmUp& job);
  bool Do(const job::RunSearch& job);
  bool Do(const job::RunPair& job);
  bool Do(const job::RunBatch& job);
  void Do(const job::ExportBatch& job);
  void Do(const job::Expand& job);
  bool Do(const job::RunHop& job);

  Search& Find(SearchId id) { return graphs_.at(id.graph).searches.at(id.slot); }
  std::byte* Find(const Matrix& matrix) { return matrices_.at(matrix.id).data(); }

  Rank& rank_;
  Tuning tuning_;
  DeviceArray<Word> warm_up_;
  std::map<ParcelId, Array<std::byte>> parcels_;
  std::map<PinnedId, DeviceArray<uint32_t>> pinned_;
  std::map<GraphId, Resident> graphs_;
  RowMover mover_;
  std::map<MatrixId, DeviceArray<std::byte>> matrices_;
  std::map<HopId, Hop> hops_;
  std::map<BatchId, BatchSearch> batches_;
};

}  // namespace hopwave
