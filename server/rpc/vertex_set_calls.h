// The handlers of vertex_sets.proto.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

void PutVertexSet(Served& served, Call& call, Receive<v1::PutVertexSetRequest> receive,
                  v1::PutVertexSetResponse& response);
void GetVertexSet(Served& served, Call& call, const v1::GetVertexSetRequest& request,
                  Send<v1::GetVertexSetResponse> send);
void DropVertexSet(Served& served, Call& call, const v1::DropVertexSetRequest& request,
                   v1::DropVertexSetResponse& response);

}  // namespace hopwave::server
