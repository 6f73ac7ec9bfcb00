// Feature matrices, vertex sets and vertex columns, between a version and its folder.
#pragma once

#include "base/checkpoint.h"
#include "engine/resident/graph.h"
#include "storage/graph_folder.h"

namespace hopwave {

constexpr FileKind KindOf(const Features& /*item*/) { return FileKind::kMatrix; }
constexpr FileKind KindOf(const VertexSet& /*item*/) { return FileKind::kSet; }
constexpr FileKind KindOf(const VertexColumn& /*item*/) { return FileKind::kColumn; }

// Raises Damage, or else an Error that says why they cannot be loaded here.
Items RestoreItems(const GraphFolder& folder, const Topology& topology, const StoredItems& stored,
                   Checkpoint checkpoint);

// Each creates files, and so is for a change of the folder to call.
StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const Features& features,
                     Checkpoint checkpoint);
StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const VertexSet& set,
                     Checkpoint checkpoint);
StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const VertexColumn& column,
                     Checkpoint checkpoint);
void WriteItems(GraphFolder& folder, const Topology& topology, const Items& items,
                StoredItems& stored, Checkpoint checkpoint);

}  // namespace hopwave
