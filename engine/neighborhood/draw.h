// Drawing edges for some nodes.
#pragma once

#include <span>

#include "engine/neighborhood/guests.h"
#include "engine/runtime/timing.h"

namespace hopwave {

// How one call draws. What it points to must outlive its use.
struct DrawRules {
  Direction direction = Direction::kIn;
  CompiledFilter filter;
  VertexUnion avoid;
  uint64_t seed = 0;
  bool disjoint = false;

  uint32_t time = kNoColumn;
  std::span<const Cell> until;  // By seed, or empty.
  bool latest = false;
  uint32_t chances = kNoColumn;
  bool chances_are_reals = false;

  bool lists_weights = false;
  bool names_arcs = false;

  bool filters() const { return filter.OnHost().tests_arcs() || !avoid.empty(); }
};

// The most edges that a node gets in one hop.
struct Fanout {
  uint64_t of_all = UINT64_MAX;
  std::span<const uint64_t> by_type;  // Instead, if there are any.
};

// Lists of edges on the host: list i is the entries [offsets[i], offsets[i + 1]).
struct HostEdges {
  size_t lists() const { return offsets.size() - 1; }

  Array<uint64_t> offsets = Array<uint64_t>(1, 0);
  Array<Vertex> sources;  // The ends that are not the lists' own nodes.
  Array<double> weights;  // Empty unless the rules ask for them, and so is the next.
  Array<ArcName> arcs;
};

// Some nodes that are each to get a list.
struct Targets {
  // What a node's draws depend on, beside the seed.
  uint64_t KeyOf(const Guests& guests, size_t i) const {
    return guests.KeyOf(vertices[i]) + (batches.empty() ? 0 : Mix(batches[i]));
  }
  Targets Part(size_t first, size_t count) const {
    return {vertices.subspan(first, count),
            batches.empty() ? batches : batches.subspan(first, count)};
  }

  std::span<const Vertex> vertices;
  std::span<const uint32_t> batches;  // Each one's seed, if they are disjoint.
};

// Raises kInvalidArgument past the limit on vertices.
void CheckNeighborhoodSize(uint64_t count, const char* what);

// Draws uniformly among all of each target's in-edges, none of which is a guest, and so reads only
// those that it draws. Without a host copy, the ranks do.
void DrawPlainly(const Guests& guests, const DrawRules& rules, Targets targets, uint64_t fanout,
                 HostEdges& edges, KernelTimes times);

}  // namespace hopwave
