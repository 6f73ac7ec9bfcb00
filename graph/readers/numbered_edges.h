// What the formats that number their vertices, under a header of counts, have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graph/edge_collector.h"

namespace hopwave {

// Unlike an edge list's ids these are numbers, so 007 is 7.
std::optional<int64_t> ParseIndex(std::string_view text);

// Raises kInvalidArgument unless `text` is a number.
double ParseValue(std::string_view text);

// Raises at once if that many vertices and edges could not fit.
EdgeCollector CollectNumbered(uint64_t vertices, uint64_t edges, ChunkStore* store);
void RequireRoomForEdges(uint64_t count, const ChunkStore* store);

// Adds the edges of a part that had a header of its own. Raises unless it declares the same graph.
void AddPart(EdgeList part, EdgeList& graph);

// Raises kInvalidArgument unless a matrix of this shape can be a graph's.
void CheckSquare(int64_t rows, int64_t columns);

// `what` is plural, as in "entries".
[[noreturn]] void RefuseSurplus(std::string_view what, uint64_t declared);
[[noreturn]] void RefuseShortfall(std::string_view what, uint64_t declared, uint64_t found);

}  // namespace hopwave
