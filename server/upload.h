// From a LoadGraph or ChangeEdges stream to edges. Each function returns only if the stream was
// whole. `data_dir` is null if the server has none.
#pragma once

#include <optional>
#include <string>

#include "base/checkpoint.h"
#include "engine/catalog.h"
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
  // Set where the removals have no types, and a column that may have been meant to give them.
  std::optional<size_t> unread_column;
};

BatchUpload ReceiveBatch(Receive<v1::ChangeEdgesRequest> receive, const DataDir* data_dir,
                         Checkpoint checkpoint);

// Raises kInvalidArgument if the batch may remove more than its files list.
void CheckTypesOfRemovals(const BatchUpload& batch, const Catalog& catalog);

}  // namespace hopwave::server
