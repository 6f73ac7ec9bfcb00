#include "graph/readers/text_formats.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "base/text.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/row.h"
#include "graph/weights.h"

namespace hopwave {
namespace {

// A line has all of a vertex's neighbours. This is two million of seven digits.
constexpr size_t kLongestLine = size_t{16} << 20;

struct MetisHeader {
  int64_t vertices;
  uint64_t edges;
  size_t vertex_fields;  // Before the neighbours, on each line.
  bool edge_weights;
};

// "n m [fmt [ncon]]". The digits of fmt say whether there are vertex sizes, ncon weights for each
// vertex, and edge weights.
MetisHeader ReadHeader(Input& input) {
  const auto line = input.NextLine(IsRow);
  Row row;
  row.Split(line.value_or(""), ' ');
  const int64_t vertices = ParseIndex(row[0]).value_or(-1);
  const int64_t edges = ParseIndex(row[1]).value_or(-1);
  const int64_t format = row.size() > 2 ? ParseIndex(row[2]).value_or(-1) : 0;
  const int64_t weights_each = row.size() > 3 ? ParseIndex(row[3]).value_or(-1) : 1;
  if (vertices < 0 || edges < 0 || weights_each < 0 || row.size() > 4 || format < 0 ||
      format > 111 || format % 10 > 1 || format / 10 % 10 > 1) {
    Fail(ErrorCode::kInvalidArgument,
         "{} is not a METIS header; write the numbers of vertices and edges, and perhaps a format "
         "such as 011, or pass another --format",
         Quote(line.value_or("")));
  }
  return {.vertices = vertices,
          .edges = static_cast<uint64_t>(edges),
          .vertex_fields = static_cast<size_t>(format / 100) +
                           static_cast<size_t>(format / 10 % 10 * weights_each),
          .edge_weights = format % 10 == 1};
}

class MetisReader {
 public:
  MetisReader(const MetisHeader& header, bool ignore_weights, ChunkStore* store)
      : header_(header),
        keep_weights_(header.edge_weights && !ignore_weights),
        edges_(CollectNumbered(header.vertices, header.edges, store)) {}

  bool lacks_vertices() const { return vertex_ < header_.vertices; }

  void ReadVertex(std::string_view line) {
    if (!lacks_vertices()) RefuseSurplus("lines of neighbours, blank ones included,", vertex_);
    ++vertex_;
    row_.Split(line, ' ');
    row_.DropEmptyFields();
    const size_t step = header_.edge_weights ? 2 : 1;
    if (row_.size() < header_.vertex_fields || (row_.size() - header_.vertex_fields) % step != 0) {
      Fail(ErrorCode::kInvalidArgument,
           "vertex {} lacks a size or a weight; add it, or correct the header's format", vertex_);
    }
    for (size_t i = 0; i < header_.vertex_fields; ++i) ParseValue(row_[i]);
    for (size_t i = header_.vertex_fields; i < row_.size(); i += step) {
      AddNeighbor(row_[i], header_.edge_weights ? ParseValue(row_[i + 1]) : 1);
    }
  }

  // Editors drop blank lines from the end, so those may be missing if no edge is.
  EdgeList Finish() && {
    const bool whole = edges_.edge_count() == header_.edges && imbalance_ == 0;
    if (lacks_vertices() && !whole) RefuseShortfall("vertices", header_.vertices, vertex_);
    if (imbalance_ != 0) {
      Fail(ErrorCode::kInvalidArgument,
           "some edge is not listed alike at both its ends; list it at both with one weight, and "
           "mind that a blank line is a vertex");
    }
    if (!whole) RefuseShortfall("edges", header_.edges, edges_.edge_count());
    EdgeList graph = std::move(edges_).Finish();
    graph.weights = std::move(weights_);
    graph.undirected = true;
    return graph;
  }

 private:
  // An edge is kept from its lower end. Its hash is added there, and taken away at the other.
  void AddNeighbor(std::string_view text, double weight) {
    const int64_t neighbor = ParseIndex(text).value_or(0);
    if (neighbor < 1 || neighbor > header_.vertices) {
      Fail(ErrorCode::kInvalidArgument,
           "the neighbour {} is not a vertex; write a number from 1 to {}", Quote(text),
           header_.vertices);
    }
    const auto [low, high] = std::minmax(vertex_, neighbor);
    const uint64_t hash =
        Mix(Mix(static_cast<uint64_t>(low) << 32 | high) + std::bit_cast<uint64_t>(weight));
    if (neighbor < vertex_) {
      imbalance_ -= hash;
      return;
    }
    if (neighbor > vertex_) imbalance_ += hash;
    if (edges_.edge_count() == header_.edges) RefuseSurplus("edges", header_.edges);
    edges_.AddEdge(vertex_, neighbor);
    if (keep_weights_) AppendWeight(weight, weights_);
  }

  const MetisHeader header_;
  const bool keep_weights_;
  EdgeCollector edges_;
  Chunks<double> weights_{edges_.store()};
  Row row_;
  int64_t vertex_ = 0;  // The last whose line was read.
  uint64_t imbalance_ = 0;
};

}  // namespace

EdgeList ReadMetis(Input& input, bool ignore_weights) {
  MetisReader reader(ReadHeader(input), ignore_weights, input.store());
  input.lines().AllowLinesOf(kLongestLine);
  // A blank line is a vertex with no neighbours, unless it follows the last.
  const auto is_vertex = [&](std::string_view line) {
    return IsRow(line) || (reader.lacks_vertices() && !IsComment(line));
  };
  while (const auto line = input.NextLine(is_vertex, reader.lacks_vertices()))
    reader.ReadVertex(*line);
  return std::move(reader).Finish();
}

}  // namespace hopwave
