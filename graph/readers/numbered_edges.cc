#include "graph/readers/numbered_edges.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

template <typename T>
void MoveEntries(Chunks<T>& from, Chunks<T>& to) {
  for (size_t i = 0; i < from.size(); ++i) to.AppendAll(from.Take(i));
}

}  // namespace

std::optional<int64_t> ParseIndex(std::string_view text) { return ParseDecimal<int64_t>(text); }

double ParseValue(std::string_view text) {
  if (const auto value = ParseNumber(text)) return *value;
  Fail(ErrorCode::kInvalidArgument, "the value {} is not a number; write it as 2, 0.5 or 1e-3",
       Quote(text));
}

EdgeCollector CollectNumbered(uint64_t vertices, uint64_t edges, ChunkStore* store) {
  EdgeCollector collector(1, vertices);
  collector.HoldIn(store);
  RequireRoomForEdges(edges, store);
  return collector;
}

void RequireRoomForEdges(uint64_t count, const ChunkStore* store) {
  try {
    RequireRoomForChunks(std::min(count, UINT64_MAX / sizeof(Edge)) * sizeof(Edge), store);
  } catch (const Error& error) {
    Fail(error.code(), "{} ({} edges are declared)", error.what(), count);
  }
}

void AddPart(EdgeList part, EdgeList& graph) {
  if (part.ids.size() != graph.ids.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "this part declares {} vertices, and the first {}; give parts of one graph",
         part.ids.size(), graph.ids.size());
  }
  const bool both_have_edges = !part.chunks.empty() && !graph.chunks.empty();
  if (part.undirected != graph.undirected || part.skew != graph.skew ||
      (both_have_edges && part.weights.empty() != graph.weights.empty())) {
    Fail(ErrorCode::kInvalidArgument,
         "this part differs from the first in its symmetry, or in having weights; save all alike");
  }
  MoveEntries(part.chunks, graph.chunks);
  MoveEntries(part.weights, graph.weights);
}

void CheckSquare(int64_t rows, int64_t columns) {
  if (rows == columns && rows >= 0) return;
  Fail(ErrorCode::kInvalidArgument,
       "the matrix is {} x {}, but an adjacency matrix is square; give a square one", rows,
       columns);
}

void RefuseSurplus(std::string_view what, uint64_t declared) {
  Fail(ErrorCode::kInvalidArgument,
       "there are more {} than the {} that the header declares; correct the count", what, declared);
}

void RefuseShortfall(std::string_view what, uint64_t declared, uint64_t found) {
  Fail(ErrorCode::kInvalidArgument,
       "the header declares {} {}, but the file ends after {}; if it is cut off, copy or download "
       "it again, or else correct the count",
       declared, what, found);
}

}  // namespace hopwave
