// Lining a graph's vertices up for dealing to ranks.
#pragma once

#include <cstdint>

#include "base/checkpoint.h"
#include "base/memory.h"
#include "graph/edge_list.h"

namespace hopwave {

// A graph with hubs is lined up by falling degree. That balances the deal, packs the bits that most
// edges test into a few cache lines and, since rows are sorted by place, puts the likeliest parent
// first in each. A sparse graph with none, such as a road network, is lined up by neighbourhood,
// if its edges are all in this process. Any other keeps its public order.
struct Numbering {
  Array<Place> place_of;  // By position.

  // By place, and counted before repeats are dropped. An undirected graph has out-degrees only.
  Array<uint64_t> out_degrees;
  Array<uint64_t> in_degrees;
};

// Both use up to `threads` threads of their own.
Numbering NumberVertices(const EdgeList& edges, Checkpoint checkpoint, int threads = 1);

// Turns the ends of the edges from positions into places.
void PlaceEnds(EdgeList& edges, const Numbering& numbering, Checkpoint checkpoint, int threads);

}  // namespace hopwave
