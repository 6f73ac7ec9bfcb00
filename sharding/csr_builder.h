// Building one rank's out-edges or in-edges on the host, from chunks of a graph's edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "base/thread_team.h"
#include "graph/edge_list.h"
#include "sharding/ownership.h"

namespace hopwave {

// The arrays behind an Adjacency.
struct HostCsr {
  Array<uint64_t> offsets;
  Array<Vertex> neighbors;
  Array<Vertex> first;
  Array<Word> nonempty;
  Array<double> weights;  // One for each neighbour, or none at all.
  uint64_t loops = 0;

  uint64_t bytes() const {
    return std::span(offsets).size_bytes() + std::span(neighbors).size_bytes() +
           std::span(first).size_bytes() + std::span(nonempty).size_bytes() +
           std::span(weights).size_bytes();
  }
};

// Which end of an edge names the row that holds it.
enum class RowEnd { kFrom, kTo, kEither };

// Whether weights are kept, and what an edge's reverse weighs where rows take either end.
enum class Weights { kNone, kSymmetric, kSkew };

// Call Add() for every chunk, then Sort() until it returns true, then Finish(). Each call is short,
// so that queries can run in between.
class CsrBuilder {
 public:
  // `degrees` gives, by place, exactly how many entries each row will be handed.
  CsrBuilder(const Ownership& ownership, uint32_t rank, RowEnd row_end, bool deduplicate,
             Weights weights, std::span<const uint64_t> degrees, ThreadTeam& team);

  // Keeps the edges that belong in this rank's rows. Their ends are places. A row's weights are
  // those of the edges into its vertex.
  void Add(std::span<const Edge> edges, std::span<const double> weights);

  // Sorts some more rows by place, which gives the same order at any rank count. Repeats stay
  // in the order of the input.
  bool Sort();

  HostCsr Finish() &&;

 private:
  struct Weighted {
    uint64_t key;  // The place, above the entry's position in its row.
    double weight;
  };

  void AddToRows(std::span<const Edge> edges, std::span<const double> weights, IndexRange rows);
  uint64_t SortRow(uint32_t row);
  uint32_t* SortWithWeights(uint32_t row);

  Ownership ownership_;
  uint32_t rank_;
  RowEnd row_end_;
  bool deduplicate_;
  Weights weights_;
  ThreadTeam& team_;

  HostCsr csr_;
  Array<uint64_t> ends_;               // How far each row is filled.
  std::vector<uint32_t> member_rows_;  // Where each member's rows start. They hold equal edges.
  uint32_t sorted_rows_ = 0;
  uint64_t step_begin_ = 0;   // The first entry of the rows that are being sorted.
  Array<Weighted> weighted_;  // Room for their entries.
  uint64_t kept_ = 0;         // The entries of the sorted rows, which are packed to the front.
};

}  // namespace hopwave
