// The handlers that take edges: a load, and a batch of changes.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

// A load that no client has asked for.
v1::LoadGraphResponse LoadStream(Engine& engine, Receive<v1::LoadGraphRequest> receive,
                                 const DataDir* data_dir, Checkpoint checkpoint);

void LoadGraph(Served& served, Call& call, Receive<v1::LoadGraphRequest> receive,
               v1::LoadGraphResponse& response);
void ChangeEdges(Served& served, Call& call, Receive<v1::ChangeEdgesRequest> receive,
                 v1::ChangeEdgesResponse& response);

}  // namespace hopwave::server
