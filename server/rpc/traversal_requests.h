// From the requests of search.proto, reach.proto and paths.proto to the engine's queries. A
// malformed request raises kInvalidArgument.
#pragma once

#include <cstdint>

#include "engine/bfs/bfs.h"
#include "engine/reach/reach.h"
#include "engine/traversals.h"
#include "hopwave/v1/paths.pb.h"
#include "server/rpc/requests.h"

namespace hopwave::server {

// Each holds a query, and the ids that it borrows. The request must outlive it.

class DecodedBfs {
 public:
  explicit DecodedBfs(const v1::BfsRequest& request);
  explicit DecodedBfs(const v1::BfsBatchRequest& request);
  DecodedBfs(const DecodedBfs&) = delete;

  const BfsQuery& query() const { return query_; }
  bool omits_distances() const { return omits_distances_; }
  bool joined() const { return joined_; }

 private:
  IdDecoder sources_;
  IdDecoder avoid_;
  BfsQuery query_;
  bool omits_distances_;
  bool joined_;
};

class DecodedReach {
 public:
  explicit DecodedReach(const v1::ReachRequest& request);
  DecodedReach(const DecodedReach&) = delete;

  const ReachQuery& query() const { return query_; }
  size_t items() const { return SizeOf(query_.paired()) + query_.set_pairs.size(); }

 private:
  IdDecoder sources_;
  IdDecoder targets_;
  IdDecoder avoid_;
  Array<IdDecoder> selections_;
  ReachQuery query_;
};

// Each result borrows from its arguments.
PathsQuery DecodePaths(const v1::PathsRequest& request, IdDecoder& avoid);
CheapestQuery DecodeCheapest(const v1::CheapestRequest& request, IdDecoder& sources,
                             IdDecoder& avoid);

// Joins a frontier for a graph of `vertices`, from `request`, which is the first piece, onwards.
Array<uint32_t> ReceiveFrontier(v1::ExpandFrontierRequest& request, uint64_t vertices,
                                Receive<v1::ExpandFrontierRequest> receive);

}  // namespace hopwave::server
