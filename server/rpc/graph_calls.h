// The handlers that describe the server and its graphs, and activate and remove versions.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

void EstimateLoad(Served& served, Call& call, const v1::EstimateLoadRequest& request,
                  v1::EstimateLoadResponse& response);
void ActivateGraph(Served& served, Call& call, const v1::ActivateGraphRequest& request,
                   v1::ActivateGraphResponse& response);
void DiscardGraph(Served& served, Call& call, const v1::DiscardGraphRequest& request,
                  v1::DiscardGraphResponse& response);
void ListGraphs(Served& served, Call& call, const v1::ListGraphsRequest& request,
                v1::ListGraphsResponse& response);
void DescribeGraph(Served& served, Call& call, const v1::DescribeGraphRequest& request,
                   v1::DescribeGraphResponse& response);
void UnloadGraph(Served& served, Call& call, const v1::UnloadGraphRequest& request,
                 v1::UnloadGraphResponse& response);
void ListVertices(Served& served, Call& call, const v1::ListVerticesRequest& request,
                  Send<v1::ListVerticesResponse> send);
void DescribeServer(Served& served, Call& call, const v1::DescribeServerRequest& request,
                    v1::DescribeServerResponse& response);

}  // namespace hopwave::server
