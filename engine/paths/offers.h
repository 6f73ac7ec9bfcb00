// The arcs of a frontier that would lower a cost, found on the host's copy of the edges.
#pragma once

#include <limits>
#include <span>

#include "base/memory.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {

// Of the ways to a vertex that are known.
struct LeastCost {
  double least = std::numeric_limits<double>::infinity();
};

struct Offer {
  double cost;
  Vertex to;
};

// Most arcs lower nothing, and nearly all miss the cache. So they are tested with no branch,
// against costs that stay still meanwhile, and on the ranks' threads if there are many.
class OfferFinder {
 public:
  struct Frontier {
    std::span<const Vertex> vertices;
    std::span<const double> costs;
    std::span<const uint64_t> degrees;  // On the side that is followed.
    Side side;
  };

  // Calls take(offers) for all that are below their vertex's entry in `least`, and perhaps others,
  // in the order of the arcs. `take` may lower those entries.
  void Find(const Topology& topology, const EdgeFilter& filter, uint32_t column, bool is_real,
            const Frontier& frontier, const LeastCost* least,
            absl::FunctionRef<void(std::span<const Offer>)> take);

 private:
  Array<uint64_t> starts_;
  Array<Offer> offers_;
};

}  // namespace hopwave
