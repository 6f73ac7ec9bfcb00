// Weak components as a forest, in which any number of threads join trees without a lock. These are
// one thread's steps, which every back end shares.
#pragma once

#include <cstdint>

#include "base/random.h"
#include "kernels/walk/arcs.h"

namespace hopwave {

// What a rank tells the others about a level.
struct ForestReport {
  static constexpr uint32_t kSamples = 64;

  Vertex samples[kSamples];  // The roots of a few vertices, from which the largest tree is guessed.
  uint32_t rejoined;         // Whether the merge had left any of this rank's trees in pieces.
  uint32_t pause;
};

// One rank's memory. A vertex's label is its parent, which is less than it, or itself if it is a
// root. A root's label changes only by compare-and-swap, and any other only within its tree.
struct ForestView {
  Edges edges;  // Both ways.
  EdgeFilter filter;
  Vertex base;
  uint32_t rows;
  uint32_t vertices;  // Of all the ranks, with padding.
  Vertex* labels;
  Word* isolated;  // A bit for each vertex that stays alone. Null if there is none.
};

template <typename Atomics>
struct Forest : ForestView {
  HOPWAVE_HOST_DEVICE Vertex LabelOf(Vertex vertex) const { return Atomics::Load(labels[vertex]); }

  HOPWAVE_HOST_DEVICE bool IsOpen(Vertex vertex) const {
    return vertex != kNoVertex && (isolated == nullptr || !TestBit(isolated, vertex));
  }

  // Isolates those of one word of rows that the filter does not pass through.
  HOPWAVE_HOST_DEVICE void Isolate(uint32_t word) const {
    Word stops = 0;
    for (uint32_t i = 0; i < kWordBits; ++i) {
      stops |= Word{filter.StopsAt(edges, word * kWordBits + i)} << i;
    }
    isolated[base / kWordBits + word] |= stops;
  }

  // Gives a vertex its first label: a first neighbour that is less than it, if this rank knows one.
  HOPWAVE_HOST_DEVICE void Plant(Vertex vertex) const {
    Vertex least = vertex;
    ForEachEarlyArc(vertex, 0, [&](Vertex to) { least = to < least ? to : least; });
    labels[vertex] = least;
  }

  HOPWAVE_HOST_DEVICE void JoinSecondArcs(Vertex vertex) const {
    ForEachEarlyArc(vertex, 1, [&](Vertex to) { Join(vertex, to); });
  }

  // Whether the rest of a row need be read. An edge that leaves the giant is seen from its far end.
  HOPWAVE_HOST_DEVICE bool IsOutside(Vertex giant, Vertex vertex) const {
    return LabelOf(vertex) != giant && IsOpen(vertex);
  }

  // Returns whether they were in different trees.
  HOPWAVE_HOST_DEVICE bool Join(Vertex a, Vertex b) const {
    if (LabelOf(a) == LabelOf(b)) return false;
    while ((a = RootOf(a)) != (b = RootOf(b))) {
      const Vertex greater = a < b ? b : a;
      if (Atomics::Replace(labels[greater], greater, a < b ? a : b)) return true;
    }
    return false;
  }

  // A merge keeps the least of a vertex's parents. Each rank then joins its own to that one.
  HOPWAVE_HOST_DEVICE void Rejoin(Vertex vertex, Vertex own_parent, ForestReport& report) const {
    if (own_parent == vertex || own_parent == LabelOf(vertex)) return;
    if (Join(own_parent, vertex)) Atomics::Store(report.rejoined, uint32_t{1});
  }

  // Labels a vertex with its root. No trees are joined meanwhile.
  HOPWAVE_HOST_DEVICE void Flatten(Vertex vertex) const {
    Vertex parent = LabelOf(vertex);
    for (Vertex above = LabelOf(parent); above != parent; above = LabelOf(parent)) {
      Atomics::Store(labels[vertex], parent = above);
    }
  }

  HOPWAVE_HOST_DEVICE void Sample(uint32_t i, ForestReport& report) const {
    Vertex root = Mix(i) % vertices;
    while (LabelOf(root) != root) root = LabelOf(root);
    report.samples[i] = root;
  }

 private:
  // Halves the path on its way. A store that races another still names a vertex further up.
  HOPWAVE_HOST_DEVICE Vertex RootOf(Vertex vertex) const {
    for (Vertex parent = LabelOf(vertex); parent != vertex; parent = LabelOf(vertex)) {
      const Vertex above = LabelOf(parent);
      if (above == parent) return parent;
      Atomics::Store(labels[vertex], above);
      vertex = above;
    }
    return vertex;
  }

  template <typename Visit>
  HOPWAVE_HOST_DEVICE void ForEachEarlyArc(Vertex vertex, uint32_t number, Visit visit) const {
    if (vertex - base >= rows || !IsOpen(vertex)) return;
    for (uint32_t side = 0; side < edges.sides; ++side) {
      const Vertex to = CrossEarlyArc(edges.side[side], rows, vertex - base, number, filter);
      if (IsOpen(to)) visit(to);
    }
  }
};

}  // namespace hopwave
