// Everything that ranks are asked to do, as data and never as code. Every rank runs every job, in
// one order.
//
// Spans are the caller's, and last until the job returns. Where one is written, each rank writes
// its own part; a pointer is written by rank 0.
#pragma once

#include <cstdint>
#include <span>
#include <variant>

#include "engine/search.h"
#include "sharding/shard.h"

namespace hopwave {

enum class GraphId : uint64_t {};

// One of a graph's Search objects.
struct SearchId {
  GraphId graph;
  uint32_t slot;
};

namespace job {

// These allocate or free, and so run no collective. One that is refused leaves the ranks well.

struct PrepareWarmUp {};

struct BeginShard {
  GraphId graph;
  ShardSpec spec;
};

struct AddEdges {
  GraphId graph;
  std::span<const Edge> edges;
};

struct SortShard {  // Repeated until it is done.
  GraphId graph;
};

struct FinishShard {
  GraphId graph;
  std::span<const Label> labels;  // By vertex.
  std::span<ShardInfo> shards;
};

struct AddSearch {
  SearchId search;
  uint64_t arcs;
};

struct DropSearch {
  SearchId search;
};

struct DropShard {
  GraphId graph;
};

// These run collectives, and so allocate nothing on a device. If one fails, the ranks are out of
// step for good.

struct Collective {};

struct WarmUp : Collective {};

struct RunSearch : Collective {  // Repeated, with no `start`, until it is done.
  SearchId search;
  const SearchSpec* start;
  SearchOutcome* outcome;
};

struct ExportSearch : Collective {
  SearchId search;
  SearchColumns columns;
};

struct Expand : Collective {
  SearchId search;
  std::span<const Vertex> sources;
  std::span<Word> neighbors;
  uint64_t* degree_sum;
};

}  // namespace job

using Job = std::variant<job::PrepareWarmUp, job::BeginShard, job::AddEdges, job::SortShard,
                         job::FinishShard, job::AddSearch, job::DropSearch, job::DropShard,
                         job::WarmUp, job::RunSearch, job::ExportSearch, job::Expand>;

}  // namespace hopwave
