// What one batch did to a graph, with every question settled. It names no device and no place, so
// it means the same after a restart or a compaction.
#pragma once

#include <string>
#include <vector>

#include "graph/edge.h"
#include "graph/id_map.h"
#include "storage/column_file.h"
#include "storage/records.h"

namespace hopwave {

struct RemovedEdge {
  Edge ends;
  uint32_t type;
  uint32_t nth;  // Among the edges with those ends and that type, before the batch.
};

// Vertices are positions.
struct Change {
  // Raises Damage unless its parts fit each other. Whether it fits a graph shows when it is
  // applied.
  static Change Read(RecordReader& file);
  void Write(RecordWriter& file) const;

  uint64_t size() const {
    return arrivals.size() + removed.size() + added.size() + departures.size();
  }

  void ForEachEnd(auto visit) {
    for (RemovedEdge& edge : removed) visit(edge.ends.from), visit(edge.ends.to);
    for (Edge& edge : added) visit(edge.from), visit(edge.to);
  }

  uint64_t version = 0;
  IdMap arrivals;  // They take the next positions.
  std::vector<std::string> new_types;
  Array<RemovedEdge> removed;
  Array<Edge> added;
  Array<EdgeType> types;              // One for each of those, or none at all.
  Array<double> weights;              // Likewise.
  std::vector<StoredColumn> columns;  // The graph's, if any edge is added. Each has its own texts.
  Array<uint32_t> departures;         // Ascending. They have no edges left.
};

}  // namespace hopwave
