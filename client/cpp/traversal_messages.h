// Between the client's searches and the API's messages. Not part of the library's interface.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cpp/traversal.h"
#include "hopwave/v1/hopwave.pb.h"
#include "hopwave/v1/paths.pb.h"

namespace hopwave::client {

// The pieces of one Reach reply, joined.
struct ReachAnswer {
  std::vector<ReachStatus> statuses;
  std::vector<int32_t> hops;
  VertexIds path_vertices;
  std::vector<uint16_t> path_types;
  std::vector<std::string> type_names;
  std::vector<double> costs;
  std::vector<ColumnValues> path_columns;
  bool truncated = false;
  double elapsed_ms = 0;
  uint64_t items_on_devices = 0;
  uint64_t unknown_ids = 0;
  uint64_t version = 0;
};

// With the sources, or the items, from `begin` up to `end`.
v1::BfsRequest ToMessage(const std::string& graph, const BfsQuery& query, size_t begin, size_t end);
v1::ReachRequest ToMessage(const std::string& graph, const ReachQuery& query, size_t begin,
                           size_t end);
v1::Filter ToMessage(const Filter& filter);
v1::SetPair ToMessage(const SetPair& pair);
v1::PathsRequest ToMessage(const std::string& graph, const PathsQuery& query);
v1::CheapestRequest ToMessage(const std::string& graph, const CheapestQuery& query);
v1::ComponentsRequest ToMessage(const std::string& graph, const ComponentsQuery& query);

// Each adds the next piece of a streamed reply. They raise kInternal if it is malformed.
void Append(const v1::BfsResponse& piece, BfsResult& result);
void Append(const v1::BfsBatchResponse& piece, std::span<std::optional<BfsResult>> results);
void Append(const v1::ReachResponse& piece, ReachAnswer& answer);
void Append(const v1::ExpandFrontierResponse& piece, Expansion& expansion);
void Append(const v1::CheapestResponse& piece, CheapestResult& result);
void Append(const v1::ComponentsResponse& piece, ComponentsResult& result);

// Adds the answer to a request of `items` to those before it. Raises likewise.
void Join(const ReachAnswer& answer, size_t items, bool hops, bool paths, ReachResult& result);

void PutCondition(const Condition& condition, v1::Condition& message);

}  // namespace hopwave::client
