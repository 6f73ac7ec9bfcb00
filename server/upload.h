// From a LoadGraph stream to a graph's edges.
#pragma once

#include <string>

#include "base/checkpoint.h"
#include "engine/queries.h"
#include "graph/edge_list.h"
#include "hopwave/v1/hopwave.pb.h"
#include "server/requests.h"

namespace hopwave::server {

struct Upload {
  std::string graph;
  LoadOptions options;
  EdgeList edges;
};

// Returns only if the stream was whole: to the server a broken stream reads like a finished one, so
// it must end with a message marked `last`.
Upload ReceiveUpload(Receive<v1::LoadGraphRequest> receive, Checkpoint checkpoint);

}  // namespace hopwave::server
