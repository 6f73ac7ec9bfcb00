// From a LoadGraph or ChangeEdges stream to edges. Each function returns only if the stream was
// whole. `data_dir` is null if the server has none.
#pragma once

#include <optional>
#include <string>

#include "base/checkpoint.h"
#include "engine/queries.h"
#include "engine/versions.h"
#include "graph/edge_list.h"
#include "hopwave/v1/hopwave.pb.h"
#include "server/data_dir.h"
#include "server/requests.h"

namespace hopwave::server {

struct Upload {
  std::string graph;
  LoadOptions options;
  EdgeList edges;
  std::optional<v1::ReadReport> report;  // For files.
};

Upload ReceiveUpload(Receive<v1::LoadGraphRequest> receive, const DataDir* data_dir,
                     Checkpoint checkpoint);

struct BatchUpload {
  std::string graph;
  Stage stage = Stage::kActive;
  EdgeBatch edges;
};

BatchUpload ReceiveBatch(Receive<v1::ChangeEdgesRequest> receive, const DataDir* data_dir,
                         Checkpoint checkpoint);

}  // namespace hopwave::server
