// The calls that upload edges. Each changes the graph only if its stream was whole, and logs that.
// `data_dir` is null if the server has none.
#pragma once

#include "engine/engine.h"
#include "server/data_dir.h"
#include "server/requests.h"

namespace hopwave::server {

v1::LoadGraphResponse LoadGraph(Engine& engine, Receive<v1::LoadGraphRequest> receive,
                                const DataDir* data_dir, Checkpoint checkpoint);

v1::ChangeEdgesResponse ChangeEdges(Engine& engine, Receive<v1::ChangeEdgesRequest> receive,
                                    const DataDir* data_dir, Checkpoint checkpoint);

}  // namespace hopwave::server
