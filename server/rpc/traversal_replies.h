// From the results of traversals to the replies of search.proto, reach.proto and paths.proto.
#pragma once

#include <cstdint>
#include <span>

#include "server/memory/call_memory.h"
#include "server/rpc/replies.h"
#include "server/rpc/traversal_requests.h"

namespace hopwave::server {

void SendSearch(const Graph& graph, const DecodedBfs& search, const BfsResult& result,
                const CallMemory& memory, Send<v1::BfsResponse> send);

// `result` is as a BatchSink gets it.
void SendBatchItem(const Graph& graph, const DecodedBfs& search, size_t item,
                   const BfsResult* result, const CallMemory& memory,
                   Send<v1::BfsBatchResponse> send);

void SendReach(const Graph& graph, bool paths, const ReachResult& result,
               Send<v1::ReachResponse> send);

// Both raise kResourceExhausted for an answer that a client with default limits would refuse as one
// message. The first knows that, before any search, of a batch that has too many items.
void CheckFitsOneMessage(size_t items);
void FillReach(const Graph& graph, bool paths, const ReachResult& result,
               v1::ReachResponse& response);

void SendCheapest(const Graph& graph, const CheapestResult& result,
                  Send<v1::CheapestResponse> send);

void SendExpansion(const Graph& graph, uint64_t degree_sum, std::span<const uint32_t> neighbors,
                   Send<v1::ExpandFrontierResponse> send);

}  // namespace hopwave::server
