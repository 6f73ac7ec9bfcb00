// Proving a search right from the input edges alone, as Graph500 does.
#pragma once

#include <cstdint>
#include <vector>

#include "base/thread_team.h"
#include "engine/queries.h"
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
  void CheckEdge(uint32_t from, uint32_t to);

  Chunks<Edge> chunks_;
  bool undirected_;
  ThreadTeam team_;

  // By position.
  Array<uint32_t> distances_;
  Array<uint32_t> parents_;
  Array<uint8_t> supported_;
  std::atomic<bool> edge_skips_a_level_ = false;
};

}  // namespace hopwave::bench
