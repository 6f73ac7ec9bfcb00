// The handlers of search.proto and reach.proto.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

void Bfs(Served& served, Call& call, const v1::BfsRequest& request, Send<v1::BfsResponse> send);
void BfsBatch(Served& served, Call& call, const v1::BfsBatchRequest& request,
              Send<v1::BfsBatchResponse> send);
void Reach(Served& served, Call& call, const v1::ReachRequest& request,
           v1::ReachResponse& response);
void ReachStream(Served& served, Call& call, const v1::ReachRequest& request,
                 Send<v1::ReachResponse> send);
void ExpandFrontier(Served& served, Call& call, Receive<v1::ExpandFrontierRequest> receive,
                    Send<v1::ExpandFrontierResponse> send);

}  // namespace hopwave::server
