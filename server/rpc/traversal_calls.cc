#include "server/rpc/handlers.h"

#include "server/rpc/traversal_replies.h"
#include "server/rpc/traversal_requests.h"

namespace hopwave::server {

void Bfs(Served& served, Call& call, const v1::BfsRequest& request, Send<v1::BfsResponse> send) {
  const DecodedBfs search(request);
  const auto result = served.BorrowResult<BfsResult>();
  const auto graph = served.Find(request.graph());
  const CallMemory memory = served.MemoryOf(call);
  Answer(*graph, search.query(), *result, call.checkpoint(),
         memory.regions(graph->ids().size() * sizeof(int64_t)));
  call.BufferReplies();
  SendSearch(*graph, search, *result, memory, send);
}

void BfsBatch(Served& served, Call& call, const v1::BfsBatchRequest& request,
              Send<v1::BfsBatchResponse> send) {
  const DecodedBfs batch(request);
  const auto graph = served.Find(request.searches().graph());
  const CallMemory memory = served.MemoryOf(call);
  const auto sink = [&](size_t item, const BfsResult* result) {
    SendBatchItem(*graph, batch, item, result, memory, send);
  };
  call.BufferReplies();
  AnswerEach(*graph, batch.query(), sink, call.checkpoint());
}

void Reach(Served& served, Call& call, const v1::ReachRequest& request,
           v1::ReachResponse& response) {
  const DecodedReach batch(request);
  CheckFitsOneMessage(batch.items());
  const auto result = served.BorrowResult<ReachResult>();
  const auto graph = served.Find(request.graph());
  Answer(*graph, batch.query(), *result, call.checkpoint());
  FillReach(*graph, batch.query().lists_paths(), *result, response);
}

void ReachStream(Served& served, Call& call, const v1::ReachRequest& request,
                 Send<v1::ReachResponse> send) {
  const DecodedReach batch(request);
  const auto result = served.BorrowResult<ReachResult>();
  const auto graph = served.Find(request.graph());
  Answer(*graph, batch.query(), *result, call.checkpoint());
  SendReach(*graph, batch.query().lists_paths(), *result, send);
}

void Paths(Served& served, Call& call, const v1::PathsRequest& request,
           Send<v1::ReachResponse> send) {
  IdDecoder avoid;
  const PathsQuery query = DecodePaths(request, avoid);
  const auto graph = served.Find(request.graph());
  ReachResult result;
  ListPaths(*graph, query, result, call.checkpoint());
  SendReach(*graph, /*paths=*/true, result, send);
}

void Cheapest(Served& served, Call& call, const v1::CheapestRequest& request,
              Send<v1::CheapestResponse> send) {
  IdDecoder sources;
  IdDecoder avoid;
  const CheapestQuery query = DecodeCheapest(request, sources, avoid);
  const auto graph = served.Find(request.graph());
  SendCheapest(*graph, hopwave::Cheapest(*graph, query, call.checkpoint()), send);
}

void ExpandFrontier(Served& served, Call& call, Receive<v1::ExpandFrontierRequest> receive,
                    Send<v1::ExpandFrontierResponse> send) {
  v1::ExpandFrontierRequest request = ReceiveFirst(receive, "a graph and a frontier");
  const auto graph = served.Find(request.graph());
  const Array<uint32_t> frontier = ReceiveFrontier(request, graph->info().vertices, receive);
  Array<uint32_t> neighbors;
  const uint64_t degree_sum =
      hopwave::ExpandFrontier(*graph, frontier, neighbors, call.checkpoint());
  SendExpansion(*graph, degree_sum, neighbors, send);
}

}  // namespace hopwave::server
