// Checking a batch against a graph, and finding what it brings beside edges.
#pragma once

#include "engine/catalog/batch_columns.h"
#include "engine/catalog/versions.h"
#include "engine/resident/graph.h"

namespace hopwave {

struct BatchPlan {
  // Raises kInvalidArgument for a batch that does not suit the graph.
  BatchPlan(const Graph& graph, const EdgeBatch& batch);

  EdgeTraits traits;  // Afterwards.
  BatchColumns columns;
  IdMap arrivals;
  IdMap ids;  // With those.
};

// A graph with no edges takes its cue from the first that it gets.
inline bool SetsTraits(const Graph& graph, const EdgeBatch& batch) {
  return graph.info().arcs == 0 && batch.add.chunks.entries() > 0;
}

}  // namespace hopwave
