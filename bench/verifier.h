// Proving a search right from the input edges alone, as Graph500 does.
#pragma once

#include <cstdint>

#include "base/thread_team.h"
#include "engine/bfs/bfs.h"
#include "graph/edge_list.h"

namespace hopwave::bench {

// Distances are shortest if the source alone is at 0, no edge leads more than one level down, and
// every other reached vertex has an edge from the level above.
class Verifier {
 public:
  // Copies the edges.
  Verifier(const EdgeList& edges, bool undirected);

  // Checks a whole search along out-edges, and its parents if it has them. Raises kInternal, naming
  // a fault, if it is wrong.
  void Check(const IdMap& ids, const VertexId& source, const BfsResult& result);

 private:
  // All that an edge's check needs of a vertex, in one cache line.
  struct Claim {
    uint32_t distance;
    uint32_t parent;  // The vertex that it needs an edge from, until one is seen.
  };

  void ReadClaims(const IdMap& ids, const BfsResult& result);
  void CheckEdges();

  Chunks<Edge> chunks_;
  bool undirected_;
  ThreadTeam team_;
  Array<Claim> claims_;  // By position.
};

}  // namespace hopwave::bench
