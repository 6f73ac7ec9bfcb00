
#include <string>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/csr_collector.h"
#include "graph/readers/npy_edges.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/zip_archive.h"
#include "graph/weights.h"

namespace hopwave {
namespace {

class NpzReader {
 public:
  explicit NpzReader(Input& input)
      : input_(input),
        archive_([&](std::span<char> out) { return input.ReadBytes(out); }, input.store()) {}

  EdgeList Read(bool ignore_weights) {
    try {
      const std::string form = ReadForm();
      const uint64_t vertices = ReadSize();
      EdgeList graph = form == "coo" ? ReadCoordinates(vertices) : ReadCompressed(vertices);
      if (form == "csc") Transpose(graph);
      ReadValues(ignore_weights, graph);
      return graph;
    } catch (const Error& error) {
      if (input_.in_caller() || member_.empty()) throw;
      Fail(error.code(), "in {}, {}", member_, error.what());
    }
  }

 private:
  NpyStream Open(const char* name) {
    member_.clear();
    if (!archive_.Has(name)) {
      Fail(ErrorCode::kInvalidArgument,
           "the zip archive has no {}, so it is not a SciPy sparse matrix; save one with "
           "scipy.sparse.save_npz, or unpack the archive or export the workbook as CSV",
           name);
    }
    member_ = name;
    archive_.Open(name);
    return NpyStream([this](std::span<char> out) {
      input_.CheckIn();
      return archive_.Read(out);
    });
  }

  static void CheckLength(const NpyStream& array, uint64_t length) {
    if (array.header().shape.size() == 1 && array.left() == length) return;
    Fail(ErrorCode::kInvalidArgument, "the shape is {} where ({}) is needed; save the matrix again",
         array.ShapeText(), length);
  }

  // Bytes, or the UTF-32 of SciPy before 1.0.
  std::string ReadForm() {
    NpyStream array = Open("format.npy");
    std::string form;
    for (const char c : array.NextBytes()) {
      if (c != '\0') form += c;
    }
    if (array.left() == 0 && (form == "csr" || form == "csc" || form == "coo")) return form;
    Fail(ErrorCode::kInvalidArgument,
         "the form {} is not csr, csc or coo; save matrix.tocsr() instead", Quote(form));
  }

  uint64_t ReadSize() {
    NpyStream array = Open("shape.npy");
    CheckLength(array, 2);
    const auto shape = array.NextIntegers();
    CheckSquare(shape[0], shape[1]);
    return shape[0];
  }

  EdgeList ReadCoordinates(uint64_t vertices) {
    EdgeCollector edges(0, vertices);
    edges.HoldIn(input_.store());
    if (archive_.Has("coords.npy")) {
      NpyStream ends = Open("coords.npy");
      if (ends.header().shape.size() != 2 || ends.header().shape[0] != 2) {
        Fail(ErrorCode::kInvalidArgument,
             "the shape is {} where (2, E) is needed; save the matrix again", ends.ShapeText());
      }
      AddEdgeArray(ends, 1, edges);
    } else {
      NpyStream rows = Open("row.npy");
      const uint64_t count = rows.left();
      RequireRoomForEdges(count, input_.store());
      Chunks<int64_t> sources = TakeSources(rows, count, input_.store());
      NpyStream columns = Open("col.npy");
      CheckLength(columns, count);
      member_ = "row.npy or col.npy";
      AddTargets(std::move(sources), columns, edges);
    }
    return std::move(edges).Finish();
  }

  EdgeList ReadCompressed(uint64_t vertices) {
    CsrCollector rows(vertices);
    rows.HoldIn(input_.store());
    NpyStream offsets = Open("indptr.npy");
    CheckLength(offsets, vertices + 1);
    while (offsets.left() > 0) {
      const auto piece = offsets.NextIntegers();
      rows.AddOffsets({reinterpret_cast<const uint64_t*>(piece.data()), piece.size()});
    }
    NpyStream neighbors = Open("indices.npy");
    RequireRoomForEdges(neighbors.left(), input_.store());
    while (neighbors.left() > 0) rows.AddNeighbors(neighbors.NextIntegers());
    return std::move(rows).Finish();
  }

  static void Transpose(EdgeList& graph) {
    graph.chunks.ChangeEach([](std::span<Edge> chunk) {
      for (Edge& edge : chunk) std::swap(edge.from, edge.to);
    });
  }

  // Values that are not kept are still read, for their checksum.
  void ReadValues(bool ignore_weights, EdgeList& graph) {
    NpyStream values = Open("data.npy");
    CheckLength(values, graph.chunks.entries());
    if (values.header().type.kind == 'b') return DropFalse(values, graph);
    graph.weights = Chunks<double>(input_.store());
    const bool keep = !ignore_weights && values.header().type.is_real();
    while (values.left() > 0 && !keep) values.NextBytes();
    while (values.left() > 0) AppendWeights(values.NextReals(), graph.weights);
  }

  static void DropFalse(NpyStream& values, EdgeList& graph) {
    Chunks<Edge> stored = std::exchange(graph.chunks, Chunks<Edge>(graph.chunks.store()));
    for (size_t i = 0; i < stored.size(); ++i) {
      const Array<Edge> chunk = stored.Take(i);
      for (size_t done = 0; done < chunk.size();) {
        for (const char is_true : values.NextBytes(chunk.size() - done)) {
          if (is_true != 0) graph.chunks.Append(chunk[done]);
          ++done;
        }
      }
    }
  }

  Input& input_;
  ZipArchive archive_;
  std::string member_;  // The one that a refusal is about.
};

}  // namespace

EdgeList ReadNpz(Input& input, bool ignore_weights) {
  return NpzReader(input).Read(ignore_weights);
}

}  // namespace hopwave
