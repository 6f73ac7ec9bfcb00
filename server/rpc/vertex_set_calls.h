// The calls of vertex_sets.proto that stream.
#pragma once

#include "engine/engine.h"
#include "server/replies.h"
#include "server/requests.h"

namespace hopwave::server {

v1::PutVertexSetResponse PutVertexSet(Engine& engine, Receive<v1::PutVertexSetRequest> receive,
                                      Checkpoint checkpoint);
void GetVertexSet(Engine& engine, const v1::GetVertexSetRequest& request,
                  Send<v1::GetVertexSetResponse> send);

}  // namespace hopwave::server
