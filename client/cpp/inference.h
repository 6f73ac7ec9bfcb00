// What aggregations and samples are asked, and what they give.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/traversal.h"

namespace hopwave::client {

enum class Norm { kNone, kGcn };

// Each vertex reduces the rows of the sources of its in-edges, each times its edge's weight.
struct Aggregation {
  std::string features;          // A stored matrix's name.
  Reduce reduce = Reduce::kSum;  // Or kMean, kMin or kMax.
  Norm norm = Norm::kNone;
  uint32_t hops = 1;  // How many times it is done, each time on the result of the last.
  bool ignore_weights = false;
  bool own_rows = false;  // Also return the matrix's own rows for the same vertices.
};

// Edges and rows that exist for one call. An id that the graph lacks makes a vertex.
struct Guests {
  struct Rows {
    std::string features;
    VertexIds vertices;
    TensorView rows;
  };

  VertexIds sources;
  VertexIds targets;
  std::vector<std::string> types;  // One for each edge, if the graph has them. So are weights.
  std::vector<double> weights;
  std::vector<ColumnValues> columns;
  std::vector<Rows> rows;
};

struct AggregateQuery {
  Aggregation aggregation;
  std::optional<VertexIds> vertices;  // Unset, every vertex in public order.
  std::string store_as;  // Keep the result as a matrix of this name, and return no rows.
  Filter filter;         // With no limit on degrees, and no rule on walks.
  Guests guests;
};

struct AggregateResult {
  Tensor rows;
  Tensor own_rows;
  std::optional<FeatureInfo> stored;  // With `store_as`.
  Timing timing;
  uint64_t version = 0;
};

struct SampleQuery {
  VertexIds seeds;
  std::vector<int64_t> fanouts;  // For each hop, the most in-edges that a vertex gets. -1 is all.
  uint64_t seed = 0;
  std::optional<Aggregation> aggregation;  // Over the sampled edges.

  std::map<std::string, std::vector<int64_t>> type_fanouts;  // In place of `fanouts`.
  Direction direction = Direction::kIn;
  Filter filter;       // As in AggregateQuery.
  std::string weight;  // A column to draw by, such as "weight".
  bool disjoint = false;
  std::string time;                   // A column, for the next two.
  std::optional<ColumnValues> until;  // One value a seed. It implies `disjoint`.
  bool latest = false;
  std::vector<std::string> columns;   // Whose values the edges come with.
  std::vector<std::string> features;  // Whose rows the nodes come with.
  Guests guests;
};

// In the shape of PyTorch Geometric's samplers.
struct SampleResult {
  VertexIds nodes;  // The seeds as given, and then each vertex that was reached, once.
  Tensor row;       // int64: each edge's source, as an index into `nodes`.
  Tensor col;       // int64: its target.
  Tensor weights;   // float64: its weight, if the graph has weights.
  std::vector<uint64_t> num_sampled_nodes;  // The seeds, and then what each hop added.
  std::vector<uint64_t> num_sampled_edges;  // What each hop added.

  // The aggregation's result for the first nodes: those with enough sampled hops behind them.
  Tensor rows;
  Tensor own_rows;
  Timing timing;
  uint64_t version = 0;

  Tensor types;  // int32: each edge's, as an index into `type_names`, if the graph has them.
  std::vector<std::string> type_names;
  Tensor batch;  // int64: each node's seed, if they are disjoint.
  std::map<std::string, Tensor> features;
  std::map<std::string, Tensor> columns;  // As ColumnValues has numbers, or else rows.
  std::map<std::string, std::vector<std::string>> texts;  // The columns of text.
};

}  // namespace hopwave::client
