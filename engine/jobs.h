// Everything that ranks are asked to do, as data and never as code. Every rank runs every job, in
// one order.
//
// Spans are the caller's, and last until the job returns. Where one is written, each rank writes
// its own part; a pointer is written by rank 0. Ranks in other processes get copies: see Relay.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>

#include "engine/batch_search.h"
#include "engine/hop.h"
#include "engine/rank_pairs.h"
#include "engine/rank_subgraph.h"
#include "engine/rank_tensors.h"
#include "engine/search.h"
#include "sharding/row_blocks.h"
#include "sharding/shard.h"

namespace hopwave {

enum class GraphId : uint64_t {};
enum class HopId : uint64_t {};
enum class BatchId : uint64_t {};
enum class ParcelId : uint64_t {};
enum class PinnedId : uint64_t {};

// One of a graph's Search objects.
struct SearchId {
  GraphId graph;
  uint32_t slot;
};

namespace job {

// A job that is short whatever it is given. If one takes long, a rank is stuck.
struct Bounded {};

// These allocate or free, and so run no collective. One that is refused leaves the ranks well.

struct PrepareWarmUp {};

struct RequireRoom {  // It keeps none.
  uint64_t device_bytes;
  uint64_t host_bytes = 0;
};

struct AddParcel {  // In the host memory of one rank.
  ParcelId parcel;
  uint32_t holder;
  std::span<const std::byte> bytes;
};

struct FetchParcel {
  ParcelId parcel;
  uint32_t holder;
  std::span<std::byte> bytes;
};

struct DropParcel {
  ParcelId parcel;
};

struct AddPinned {  // By rank 0, for the ranks of its process.
  PinnedId block;
  size_t size;
  uint32_t** start;
};

struct DropPinned {
  PinnedId block;
};

struct BeginShard {
  GraphId graph;
  ShardSpec spec;
};

struct AddEdges {
  GraphId graph;
  std::span<const Edge> edges;
  std::span<const double> weights;
  std::span<const EdgeType> types;
};

struct SortShard {  // Repeated until it is done.
  GraphId graph;
};

// In place of those three, a shard can be filled with rows that are sorted already, a side at a
// time.
struct BeginSide {
  GraphId graph;
  SideSpec spec;
};

struct AppendRows {
  GraphId graph;
  RowSpans block;
};

struct FinishShard {
  GraphId graph;
  std::span<const Label> labels;  // By vertex.
  std::span<ShardInfo> shards;
  std::span<ShardEdges> edges;  // Empty unless the ranks can read each other's memory.
};

struct LinkShards {  // Those edges.
  GraphId graph;
  std::span<const ShardEdges> edges;
};

struct ShareShard {  // With the host threads of this process, until it is dropped.
  GraphId graph;
  std::span<ShardEdges> shards;
};

struct FetchDegrees {
  GraphId graph;
  Side side;
  std::span<uint64_t> degrees;  // By place.
};

struct FetchRows {
  GraphId graph;
  Side side;
  RowSpans block;
};

struct AddSearch {
  SearchId search;
  uint64_t arcs;
  std::span<const Vertex*> queues;  // By rank, to let rank 0 run levels over linked shards.
};

struct DropSearch {
  SearchId search;
};

struct AddBatch {
  BatchId batch;
  GraphId graph;
  uint64_t arcs;
  BatchSpec spec;
};

struct DropBatch {
  BatchId batch;
};

struct ReachPairs : Bounded {
  GraphId graph;
  PairTask task;
};

struct CountEdges {
  GraphId graph;
  Direction direction;
  SortedVertices vertices;
  std::span<uint64_t> degrees;
};

struct ListSubgraph {
  GraphId graph;
  SubgraphTask task;
};

struct DropShard {
  GraphId graph;
};

struct Scatter {
  ScatterTask task;
  KernelTimes times;
};

struct Gather {
  GatherTask task;
  KernelTimes times;
};

struct AddMatrix {
  Matrix matrix;
  std::span<const std::byte*> parts;  // By rank. Empty if they gather rows.
};

struct DropMatrix {
  MatrixId matrix;
};

struct WriteRows {  // It allocates nothing, and so is never done by some ranks only.
  Matrix matrix;
  std::span<const uint32_t> rows;  // kNoVertex skips one. No other is repeated.
  std::span<const std::byte> bytes;
};

struct ReadRows {
  Matrix matrix;
  std::span<const uint32_t> rows;
  std::span<std::byte> bytes;  // Each rank writes its own rows.
};

struct MeasureInEdges {
  GraphId graph;
  bool weighted;
  std::span<InDegree> degrees;  // By vertex.
};

struct SampleInEdges {
  GraphId graph;
  SampleTask task;
  KernelTimes times;
};

struct IndexInEdges {  // For every later hop over the whole graph that is scaled so.
  GraphId graph;
  Scaling scaling;
  HopEdges edges;
};

struct BeginHop {
  HopId hop;
  GraphId graph;
  HopSpec spec;
};

struct DropHop {
  HopId hop;
};

// These run collectives, and so allocate nothing on a device. If one fails, the ranks are out of
// step for good.

struct Collective : Bounded {};

struct WarmUp : Collective {};

// Repeated, with no `start`, until it is done. It then writes the columns if they have room, and
// may be repeated once more if they had not.
struct RunSearch : Collective {
  SearchId search;
  std::optional<SearchSpec> start;
  std::span<const Vertex* const> queues;  // From AddSearch.
  SearchOutcome* outcome;
  SearchColumns columns;
};

struct RunPair : Collective {  // Repeated, with no `start`, until it is done.
  SearchId source_end;
  SearchId target_end;
  std::optional<PairSpec> start;
  PairOutcome* outcome;
};

struct RunBatch : Collective {  // Likewise.
  BatchId batch;
  std::span<const Vertex> start;
  BatchOutcome* outcome;
};

struct ExportBatch : Collective {
  BatchId batch;
  uint32_t search;
  std::span<Label> vertices;
};

struct Expand : Collective {
  SearchId search;
  std::span<const Vertex> sources;
  std::span<Word> neighbors;
  uint64_t* degree_sum;
};

struct RunHop : Collective {  // For each slice, repeated with no `first_column` until it is done.
  HopId hop;
  std::optional<uint32_t> first_column;
  KernelTimes times;
};

}  // namespace job

using Job = std::variant<
    job::PrepareWarmUp, job::RequireRoom, job::AddParcel, job::FetchParcel, job::DropParcel,
    job::AddPinned, job::DropPinned, job::BeginShard, job::AddEdges, job::SortShard, job::BeginSide,
    job::AppendRows, job::FinishShard, job::LinkShards, job::ShareShard, job::FetchDegrees,
    job::FetchRows, job::AddSearch, job::DropSearch, job::AddBatch, job::DropBatch, job::ReachPairs,
    job::CountEdges, job::ListSubgraph, job::DropShard, job::Scatter, job::Gather, job::AddMatrix,
    job::DropMatrix, job::WriteRows, job::ReadRows, job::MeasureInEdges, job::SampleInEdges,
    job::IndexInEdges, job::BeginHop, job::DropHop, job::WarmUp, job::RunSearch, job::RunPair,
    job::RunBatch, job::ExportBatch, job::Expand, job::RunHop>;

template <typename Base>
bool Is(const Job& job) {
  return std::visit(
      []<typename Kind>(const Kind& /*kind*/) { return std::is_base_of_v<Base, Kind>; }, job);
}

}  // namespace hopwave
