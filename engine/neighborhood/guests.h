// Edges, vertices and rows that a graph has for one call.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "engine/resident/graph.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {

// It borrows its ids and rows.
struct GuestList {
  struct Rows {
    std::string features;
    IdColumn vertices;
    TensorView rows;
  };

  IdColumn sources;
  IdColumn targets;
  std::vector<std::string> types;
  std::vector<double> weights;
  std::vector<ColumnValues> columns;
  std::vector<Rows> rows;
};

// A graph as one call sees it. The new vertices come after all that it has room for, and in all
// else stand where a batch would have put them.
class Guests {
 public:
  // An ArcName has this in its index if it is of a new edge.
  static constexpr uint64_t kGuestArc = uint64_t{1} << 62;

  // It copies from `list`. Raises kInvalidArgument or kNotFound if that does not suit the graph.
  // A graph stands for itself with no guests.
  Guests(const Graph& graph, const GuestList& list = {}, Checkpoint checkpoint = NeverStop);

  const Graph& graph() const { return graph_; }
  bool empty() const { return arrivals_.size() == 0 && ends_.empty() && rows_.empty(); }
  bool IsNew(Vertex vertex) const { return vertex >= first_; }
  size_t vertex_bound() const { return size_t{first_} + arrivals_.size(); }
  bool Touches(Vertex vertex) const {
    return IsNew(vertex) || (!arcs_.empty() && arcs_.contains(vertex));
  }

  Array<Vertex> AllVertices() const;                              // In public order.
  void Find(const IdColumn& ids, Array<Vertex>& vertices) const;  // As Graph::Find().
  VertexId IdOf(Vertex vertex) const;
  Place PlaceOf(Vertex vertex) const;
  // What a vertex's draws depend on, beside the seed. Its label would not do: a compaction may
  // change that.
  uint64_t KeyOf(Vertex vertex) const;

  size_t CountArcs(Vertex vertex, Side side) const;  // The new ones.
  // A vertex's new arcs on one side that the filter allows, with their values in `column`.
  std::vector<ListedArc> ArcsOf(Vertex vertex, Side side, const EdgeFilter& filter,
                                uint32_t column) const;
  // As ArcReader's, with new edges too.
  Array<Cell> CellsOf(std::span<const ArcName> arcs, uint32_t column, Checkpoint checkpoint) const;
  const ColumnType& TypeOf(uint32_t column) const { return types_[column]; }

  // Whether a matrix would read otherwise than it is stored.
  bool Changes(const std::string& features) const {
    return arrivals_.size() > 0 || rows_.contains(features);
  }
  // Raises kFailedPrecondition for a row that is missing.
  void ReadRows(const std::string& name, std::span<const Vertex> vertices,
                std::span<std::byte> bytes, Checkpoint checkpoint) const;

 private:
  struct Matrix {
    Tensor rows;
    absl::flat_hash_map<Vertex, size_t> row_of;
  };

  void Admit(const GuestList& list);
  void TakeTypesAndWeights(const GuestList& list);
  void TakeColumns(const GuestList& list, Checkpoint checkpoint);
  void TakeRows(const GuestList::Rows& given);
  Array<uint32_t> DistinctEdges(Checkpoint checkpoint) const;
  bool IsInGraph(uint32_t edge, Checkpoint checkpoint) const;

  const Graph& graph_;
  const Vertex first_;
  IdMap arrivals_;
  Array<Edge> ends_;
  Array<EdgeType> edge_types_;
  std::vector<ColumnType> types_;   // By column, with any rows that are new.
  std::vector<Array<Cell>> cells_;  // Likewise, and then the weights.
  absl::flat_hash_map<Vertex, std::array<std::vector<uint32_t>, 2>> arcs_;  // Edges, by side.
  std::map<std::string, Matrix, std::less<>> rows_;
};

}  // namespace hopwave
