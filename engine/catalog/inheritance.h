// Handing features and vertex sets from one version of a graph on to another, by id.
#pragma once

#include <memory>

#include "engine/resident/graph.h"

namespace hopwave {

class Heir {
 public:
  Heir(const Graph& from, const Graph& to, Checkpoint checkpoint)
      : from_(from), to_(to), checkpoint_(checkpoint) {}

  Vertex Translate(Vertex vertex) const;  // Or kNoVertex.

  // Rows go with their vertices. A new vertex's is zeros if batches led to it, and else is missing.
  std::shared_ptr<Features> Carry(const Features& features);
  std::shared_ptr<VertexSet> Carry(const VertexSet& set) const;
  std::shared_ptr<VertexColumn> Carry(const VertexColumn& column);

  // Those whose serial is past `after`, and whose name the new version does not have.
  Items CarryAll(uint64_t after = 0);

  // All of them, for a version that batches or a compaction led to. They are shared if they can be.
  Items Follow();

 private:
  bool numbered_alike() const { return from_.topology().numbering() == to_.topology().numbering(); }
  bool by_batches() const { return from_.origin() == to_.origin(); }
  std::optional<Position> Translate(Position position, Position likely) const;
  void MatchVertices();

  const Graph& from_;
  const Graph& to_;
  Checkpoint checkpoint_;

  // The vertices that both have, as each numbers them, and those that only the new one has.
  bool matched_ = false;
  Array<Vertex> kept_from_;
  Array<Vertex> kept_to_;
  Array<Vertex> arrivals_;
};

}  // namespace hopwave
