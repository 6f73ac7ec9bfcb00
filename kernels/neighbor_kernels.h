// The kernels that list a rank's edges for an aggregation or a subgraph, and rules that they share.
#pragma once

#include <cstdint>

#include "base/random.h"
#include "kernels/bfs/subgraph_view.h"
#include "kernels/kernels.h"

namespace hopwave {

// The in-edges of a rank's rows. Parallel edges are in the order of the input.
struct InEdges {
  Adjacency edges;
  Vertex base;
  bool weighted;  // Otherwise every weight is 1.

  HOPWAVE_HOST_DEVICE double WeightAt(const ArcArrays& arrays, uint64_t arc) const {
    return weighted ? arrays.weights[arc] : 1;
  }

  // Calls visit(source, weight) for each edge of a row, in order.
  template <typename Visit>
  HOPWAVE_HOST_DEVICE void ForEach(uint32_t row, Visit visit) const {
    AnyRun(edges, edges.ArcsOf(row), [&](const ArcArrays& arrays, ArcRange arcs) {
      for (uint64_t arc = arcs.begin; arc < arcs.end; ++arc) {
        visit(arrays.neighbors[arc], WeightAt(arrays, arc));
      }
      return false;
    });
  }
};

// Lists that a kernel fills: list i is the entries [offsets[i], offsets[i + 1]).
struct EdgeLists {
  const uint64_t* offsets;
  uint32_t count;
  Vertex* sources;  // From entry offsets[0] on.
  double* weights;  // Likewise.
};

// One vertex's in-edges, summed up.
struct InDegree {
  uint64_t edges;
  uint64_t loops;
  double weight;       // Of the edges that are not loops.
  double loop_weight;  // Of the last loop, or 1.
};

HOPWAVE_HOST_DEVICE inline InDegree MeasureRow(const InEdges& in, uint32_t row) {
  InDegree degree{in.edges.Degree(row), 0, 0, 1};
  in.ForEach(row, [&](Vertex source, double weight) {
    if (source == in.base + row) {
      ++degree.loops;
      degree.loop_weight = weight;
    } else {
      degree.weight += weight;
    }
  });
  return degree;
}

// What GCN normalisation (Kipf and Welling, ICLR 2017) needs to know of a vertex.
struct GcnTerm {
  double scale;  // 1 / sqrt(degree), or 0.
  double loop_weight;
};

HOPWAVE_HOST_DEVICE inline double GcnWeight(GcnTerm source, double weight, GcnTerm target) {
  return source.scale * weight * target.scale;
}

// Calls list(source, weight) for each normalised edge into `row`: those that are not loops, in
// order, and then one loop. `terms` is by vertex.
template <typename List>
void ForEachGcnEdge(const InEdges& in, uint32_t row, Vertex target, const GcnTerm* terms,
                    List list) {
  in.ForEach(row, [&](Vertex source, double weight) {
    if (source != target) list(source, GcnWeight(terms[source], weight, terms[target]));
  });
  list(target, GcnWeight(terms[target], terms[target].loop_weight, terms[target]));
}

// Writes `count` distinct numbers below `degree`. Every such set is as likely, and which one it is
// depends on `seed` and `key` alone.
HOPWAVE_HOST_DEVICE inline void ChooseEdges(uint64_t seed, uint64_t key, uint32_t degree,
                                            uint32_t count, uint32_t* chosen) {
  Random random(Mix(seed) + key);
  if (degree < uint64_t{count} * count / 16) {  // Selection sampling takes `degree` steps.
    for (uint32_t edge = 0, taken = 0; taken < count; ++edge) {
      if (random.Below(degree - edge) < count - taken) chosen[taken++] = edge;
    }
    return;
  }
  for (uint32_t taken = 0; taken < count; ++taken) {  // Floyd's takes count^2 / 2 cheaper ones.
    const uint32_t newest = degree - count + taken;
    const uint32_t edge = random.Below(newest + 1);
    bool repeated = false;
    for (uint32_t i = 0; i < taken; ++i) repeated |= chosen[i] == edge;
    chosen[taken] = repeated ? newest : edge;
  }
}

// List i gets in-edges of rows[i]: all of them, or by ChooseEdges() as many as it has room for. It
// gets weights if the edges have them. The rows' degrees must fit in 32 bits.
struct Sampling {
  const uint32_t* rows;
  const uint64_t* keys;
  uint64_t seed;
  EdgeLists lists;    // Starting at entry 0.
  uint64_t* indexes;  // If not null, these two get each entry's arc, as RowArcs gives it, and type.
  EdgeType* types;
};

// Fills one list of a Sampling: Choose() once, and then Fetch() for each entry, in any order.
struct SampledRow {
  HOPWAVE_HOST_DEVICE SampledRow(const InEdges& in, const Sampling& sampling, uint32_t list)
      : in(in),
        sampling(sampling),
        list(list),
        arcs(in.edges.ArcsOf(sampling.rows[list])),
        first_entry(sampling.lists.offsets[list]),
        degree(static_cast<uint32_t>(arcs.degree)),
        count(static_cast<uint32_t>(sampling.lists.offsets[list + 1] - first_entry)) {}

  // The choices wait where their sources will go.
  HOPWAVE_HOST_DEVICE void Choose() const {
    if (count == degree) return;
    ChooseEdges(sampling.seed, sampling.keys[list], degree, count,
                sampling.lists.sources + first_entry);
  }

  HOPWAVE_HOST_DEVICE void Fetch(uint32_t entry) const {
    Vertex& source = sampling.lists.sources[first_entry + entry];
    const uint32_t number = count == degree ? entry : source;
    const RowArc arc(in.edges, arcs, number);
    if (sampling.indexes != nullptr) {
      sampling.indexes[first_entry + entry] = arcs.IndexOf(number);
      sampling.types[first_entry + entry] = arc.type();
    }
    source = arc.neighbor();
    if (in.weighted) sampling.lists.weights[first_entry + entry] = arc.arrays.weights[arc.index];
  }

  const InEdges& in;
  const Sampling& sampling;
  uint32_t list;
  RowArcs arcs;
  uint64_t first_entry;
  uint32_t degree;
  uint32_t count;
};

// Which rows of features an aggregation over the whole graph moves. A rank has both ends' view of
// every edge that it touches, so it knows what the others need from it without being told.
struct Crossings {
  Adjacency in;
  Adjacency out;
  uint32_t rows;
  Word* needed;  // By vertex: whether it has an edge into this rank.
  Word* wanted;  // By rank, and then by row: whether this rank's row has an edge into that one.

  // Marks the row's edges `first`, `first + stride` and so on, by the back end's Atomics::FetchOr.
  template <typename Atomics>
  HOPWAVE_HOST_DEVICE void Mark(uint32_t row, uint32_t first, uint32_t stride) const {
    const auto set = [](Word* bits, uint32_t bit) {
      Word& word = bits[bit / kWordBits];
      if ((Atomics::Load(word) & BitOf(bit)) == 0) Atomics::FetchOr(word, BitOf(bit));
    };
    const RowArcs arriving = in.ArcsOf(row);
    for (uint64_t number = first; number < arriving.degree; number += stride) {
      set(needed, RowArc(in, arriving, number).neighbor());
    }
    const RowArcs leaving = out.ArcsOf(row);
    for (uint64_t number = first; number < leaving.degree; number += stride) {
      set(wanted, RowArc(out, leaving, number).neighbor() / rows * rows + row);
    }
  }
};

// Numbers the vertices of a set from 0, in order.
struct SetNumbering {
  const Word* bits;
  const uint32_t* before;  // For each word, the bits that are set in those before it.

  HOPWAVE_HOST_DEVICE uint32_t NumberOf(Vertex vertex) const {
    return before[vertex / kWordBits] + CountBits(bits[vertex / kWordBits] & (BitOf(vertex) - 1));
  }
};

class NeighborKernels {
 public:
  static std::unique_ptr<NeighborKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<NeighborKernels> Load(const gpu::LaunchTarget& target);
  virtual ~NeighborKernels() = default;

  virtual void Measure(const InEdges& in, uint32_t rows, InDegree* degrees) = 0;

  // List i gets what ForEachGcnEdge() gives for row first_row + i, or with no `terms` the row
  // itself, unless it has no room at all. The lists need not have weights.
  virtual void ListInEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                           const EdgeLists& lists) = 0;

  // The bitsets start as zeros.
  virtual void MarkCrossings(const Crossings& crossings) = 0;

  // Sets numbers[i] to that of vertices[i]. They may be one array.
  virtual void Renumber(SetNumbering set, const Vertex* vertices, uint64_t count,
                        uint32_t* numbers) = 0;

  virtual void Sample(const InEdges& in, const Sampling& sampling) = 0;

  virtual void CountEdges(const ChosenRows& rows, uint64_t* degrees) = 0;

  // Writes the edges that are listed from `rows` to `out`, in any order, from *cursor on.
  virtual void ListSubgraph(const ChosenRows& rows, const SubgraphView& subgraph, uint64_t* cursor,
                            SubgraphEdge* out) = 0;
};

}  // namespace hopwave
