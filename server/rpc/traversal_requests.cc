#include "server/rpc/traversal_requests.h"

#include <algorithm>

#include "base/bits.h"

namespace hopwave::server {
namespace {

// What every kind of traversal has.
template <typename Request, typename Query>
void DecodeTraversal(const Request& request, IdDecoder& avoid, Query& query) {
  query.direction = DecodeEnum<Direction>(request.direction(), "direction");
  if constexpr (requires { request.has_max_depth(); }) {
    if (request.has_max_depth()) query.max_depth = request.max_depth();
  }
  if (request.has_max_edges()) query.max_edges = request.max_edges();
  if (request.has_filter()) query.filter = DecodeFilter(request.filter(), avoid);
}

Selection DecodeSelection(const v1::Selection& selection, IdDecoder& decoder) {
  return {.ids = decoder.Decode(selection.ids(), "a set pair's ids"),
          .sets = {selection.sets().begin(), selection.sets().end()}};
}

void CheckItemCount(size_t items) {
  if (items <= wire::kMaxBatchItems) return;
  Fail(ErrorCode::kInvalidArgument, "the batch has {} items, and a request may have {}; split it",
       items, wire::kMaxBatchItems);
}

}  // namespace

DecodedBfs::DecodedBfs(const v1::BfsRequest& request)
    : omits_distances_(request.omit_distances()), joined_(request.joined()) {
  DecodeTraversal(request, avoid_, query_);
  query_.sources = sources_.Decode(request.sources(), "sources");
  query_.source_sets.assign(request.source_sets().begin(), request.source_sets().end());
  if (request.has_target()) query_.target = DecodeOneId(request.target(), "target");
  if (request.has_max_results()) query_.max_results = request.max_results();
  query_.output = DecodeEnum<BfsOutput>(request.output(), "output");
  query_.subgraph = DecodeEnum<Subgraph>(request.subgraph(), "subgraph");
  if (query_.subgraph != Subgraph::kNone) {
    query_.output = std::max(query_.output, BfsOutput::kDistances);
  }
}

DecodedBfs::DecodedBfs(const v1::BfsBatchRequest& request) : DecodedBfs(request.searches()) {
  CheckItemCount(SizeOf(query_.sources));
}

DecodedReach::DecodedReach(const v1::ReachRequest& request) {
  DecodeTraversal(request, avoid_, query_);
  query_.paths = request.paths();
  query_.hops = !request.omit_hops();
  query_.sources = sources_.Decode(request.sources(), "sources");
  query_.targets = targets_.Decode(request.targets(), "targets");
  query_.source_set = request.source_set();
  query_.target_set = request.target_set();
  query_.cost = request.cost();
  query_.columns.assign(request.columns().begin(), request.columns().end());
  const size_t set_pairs = request.set_pairs_size();
  CheckItemCount(SizeOf(query_.paired()) + set_pairs);
  selections_ = Array<IdDecoder>(2 * set_pairs);
  query_.set_pairs.reserve(set_pairs);
  for (size_t next = 0; const v1::SetPair& pair : request.set_pairs()) {
    query_.set_pairs.push_back({DecodeSelection(pair.sources(), selections_[next]),
                                DecodeSelection(pair.targets(), selections_[next + 1])});
    next += 2;
  }
}

PathsQuery DecodePaths(const v1::PathsRequest& request, IdDecoder& avoid) {
  PathsQuery query{.source = DecodeOneId(request.source(), "source"),
                   .target = DecodeOneId(request.target(), "target"),
                   .max_depth = request.max_depth(),
                   .columns = {request.columns().begin(), request.columns().end()}};
  DecodeTraversal(request, avoid, query);
  if (request.has_max_results()) query.max_results = request.max_results();
  return query;
}

CheapestQuery DecodeCheapest(const v1::CheapestRequest& request, IdDecoder& sources,
                             IdDecoder& avoid) {
  CheapestQuery query{.sources = DecodeSelection(request.sources(), sources),
                      .parents = request.parents()};
  DecodeTraversal(request, avoid, query);
  if (!request.cost().empty()) query.cost = request.cost();
  if (request.has_max_cost()) query.max_cost = request.max_cost();
  if (request.has_max_results()) query.max_results = request.max_results();
  return query;
}

Array<uint32_t> ReceiveFrontier(v1::ExpandFrontierRequest& request, uint64_t vertices,
                                Receive<v1::ExpandFrontierRequest> receive) {
  const uint64_t words = CeilDiv(vertices, 32);
  Array<uint32_t> frontier;
  frontier.reserve(words);
  while (true) {
    UnpackField(request.frontier(), "frontier", frontier);
    // The engine checks the length too, but an endless stream has to be stopped here.
    if (frontier.size() > words) {
      Fail(ErrorCode::kInvalidArgument,
           "the frontier has more than the {} words of 32 bits that {} vertices take", words,
           vertices);
    }
    if (!receive(request)) return frontier;
    if (!request.graph().empty()) {
      Fail(ErrorCode::kInvalidArgument, "only a frontier's first message may name the graph");
    }
  }
}

}  // namespace hopwave::server
