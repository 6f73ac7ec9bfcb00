#include "graph/readers/npy_edges.h"

#include <optional>
#include <utility>

#include "base/fail.h"
#include "graph/readers/numbered_edges.h"
#include "graph/vertex_collector.h"

namespace hopwave {
namespace {

NpyStream OpenArray(Input& input) {
  return NpyStream([&input](std::span<char> out) { return input.ReadBytes(out); });
}

// A 2 x 2 array lies as the part before it did.
size_t FindEdgeAxis(const NpyStream& array, std::optional<size_t> before) {
  const std::vector<int64_t>& shape = array.header().shape;
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    Fail(ErrorCode::kInvalidArgument,
         "the array has the shape {}, and edges need (2, E) or (E, 2); save their two ends alone, "
         "or a matrix with scipy.sparse.save_npz",
         array.ShapeText());
  }
  const size_t axis = shape[0] == shape[1] ? before.value_or(0) : shape[0] == 2 ? 1 : 0;
  if (axis != before.value_or(axis)) {
    Fail(ErrorCode::kInvalidArgument,
         "the array has the shape {}, but the first part was read as {}; save all alike",
         array.ShapeText(), axis == 0 ? "(2, E)" : "(E, 2)");
  }
  return axis;
}

// With nothing to say which way it lies, it must be the same two edges either way.
void AddSquare(std::span<const int64_t> ends, EdgeCollector& edges) {
  if (ends[1] != ends[2]) {
    Fail(ErrorCode::kInvalidArgument,
         "the edges of a 2 x 2 array may be its rows or its columns; save the two as text, or each "
         "as a part of its own");
  }
  edges.Add(ends.first(2), ends.last(2));
}

}  // namespace

Chunks<int64_t> TakeSources(NpyStream& array, uint64_t count, ChunkStore* store) {
  Chunks<int64_t> sources(store);
  while (count > 0) {
    const auto piece = array.NextIntegers(count);
    sources.AppendAll(piece);
    count -= piece.size();
  }
  return sources;
}

void AddTargets(Chunks<int64_t> sources, NpyStream& targets, EdgeCollector& edges) {
  for (size_t i = 0; i < sources.size(); ++i) {
    const Array<int64_t> chunk = sources.Take(i);
    for (std::span<const int64_t> from = chunk; !from.empty();) {
      const auto to = targets.NextIntegers(from.size());
      edges.Add(from.first(to.size()), to);
      from = from.subspan(to.size());
    }
  }
}

void AddEdgeArray(NpyStream& array, size_t edge_axis, EdgeCollector& edges) {
  const uint64_t count = array.left() / 2;
  RequireRoomForEdges(count, edges.store());
  if ((edge_axis == 1) != array.header().fortran_order) {
    return AddTargets(TakeSources(array, count, edges.store()), array, edges);
  }
  Array<int64_t> from;
  Array<int64_t> to;
  while (array.left() > 0) {
    const auto ends = array.NextIntegers();
    from.clear();
    to.clear();
    for (size_t i = 0; i < ends.size(); i += 2) {
      from.push_back(ends[i]);
      to.push_back(ends[i + 1]);
    }
    edges.Add(std::span<const int64_t>(from), std::span<const int64_t>(to));
  }
}

EdgeList ReadNpyEdges(Input& input, EdgeCollector edges) {
  std::optional<size_t> edge_axis;
  do {
    NpyStream array = OpenArray(input);
    if (!edge_axis && array.header().shape == std::vector<int64_t>{2, 2}) {
      AddSquare(array.NextIntegers(), edges);
      continue;
    }
    edge_axis = FindEdgeAxis(array, edge_axis);
    AddEdgeArray(array, *edge_axis, edges);
  } while (input.NextFile());
  if (edge_axis == 0)
    input.report().columns = {{"", ColumnRole::kSource}, {"", ColumnRole::kTarget}};
  return std::move(edges).Finish([&] { input.CheckIn(); });
}

IdMap ReadNpyVertices(Input& input) {
  NpyStream array = OpenArray(input);
  const std::vector<int64_t>& shape = array.header().shape;
  if (shape.size() != 1 && (shape.size() != 2 || shape[1] != 1)) {
    Fail(ErrorCode::kInvalidArgument,
         "the array has the shape {}, and a vertex list needs (V,); save the ids alone",
         array.ShapeText());
  }
  IdMap::Declared(0, array.left());  // Raises if that many cannot fit.
  VertexCollector vertices;
  while (array.left() > 0) vertices.Add(array.NextIntegers());
  return std::move(vertices).Finish();
}

}  // namespace hopwave
