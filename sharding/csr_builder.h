// Building one rank's out-edges or in-edges on the host, from chunks of a graph's edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "base/thread_team.h"
#include "graph/edge_list.h"
#include "sharding/host_csr.h"
#include "sharding/row_groups.h"

namespace hopwave {

// Which end of an edge names the row that holds it.
enum class RowEnd { kFrom, kTo, kEither };

// Whether weights are kept, and what an edge's reverse weighs where rows take either end.
enum class Weights { kNone, kSymmetric, kSkew };

struct RowRules {
  RowEnd row_end;
  bool deduplicate;  // Rows that take either end need this, or else weights or columns.
  bool typed;
  Weights weights;
  size_t columns = 0;
};

// Edges between places. Their weights and types are one for each, or none at all.
struct EdgeChunk {
  std::span<const Edge> edges;
  std::span<const double> weights;
  std::span<const EdgeType> types;
  std::span<const Cell> cells;  // One column after another.
};

// Call Touch() until it returns true, Add() for every chunk, Sort() until it returns true, and then
// Finish(). Each call is short, so that queries can run in between.
class CsrBuilder {
 public:
  // `degrees` gives, by place, exactly how many entries each row will be handed.
  CsrBuilder(const Ownership& ownership, uint32_t rank, RowRules rules,
             std::span<const uint64_t> degrees, ThreadTeam& team);

  // Brings in some more of the rows' huge pages. The first chunk would otherwise wait for them all.
  bool Touch();

  // Keeps the edges that belong in this rank's rows. A row's weights are those of the edges into
  // its vertex.
  void Add(const EdgeChunk& chunk);

  // Sorts some more rows by place and type, which gives the same order at any rank count. Repeats
  // stay in the order of the input.
  bool Sort();

  HostCsr Finish() &&;

 private:
  struct Annotated {
    uint64_t key;  // As in RowBlock.
    uint64_t arrival : 63;
    uint64_t reversed : 1;
    double weight;
  };

  bool annotated() const {
    return rules_.typed || rules_.weights != Weights::kNone || rules_.columns > 0;
  }
  uint32_t FirstRowOf(uint32_t group) const {
    return group < filled_.size() ? groups_.FirstRowOf(group) : ownership_.rows();
  }
  uint64_t FirstEntryOf(uint32_t group) const { return csr_.offsets[FirstRowOf(group)]; }

  void AddToRows(const EdgeChunk& chunk, IndexRange rows);
  uint64_t SortAnnotated(uint32_t row, Annotated* scratch);
  std::span<Annotated> WithoutCopies(std::span<Annotated> parallel) const;
  uint64_t SortGroup(uint32_t group, uint32_t* scratch);
  void Pack(uint32_t row);

  Ownership ownership_;
  uint32_t rank_;
  RowRules rules_;
  ThreadTeam& team_;
  uint32_t place_bits_;
  RowGroups groups_;  // Of one row each, if entries have types, weights or cells.

  HostCsr csr_;
  Array<uint8_t> reversed_;  // By entry, where an edge that is listed each way is to count once.
  Array<uint64_t> filled_;   // How far each group is.
  Array<uint64_t> ends_;     // Of the sorted rows, without the repeats that were dropped.
  std::vector<uint32_t> member_rows_;  // Where each member's rows start. They hold equal edges.
  uint64_t touched_ = 0;
  uint32_t sorted_groups_ = 0;
  uint64_t kept_ = 0;  // The entries of the sorted rows, which are packed to the front.

  // One of these has room for the entries of the rows that are being sorted.
  Array<uint32_t> plain_scratch_;
  Array<Annotated> annotated_scratch_;
};

}  // namespace hopwave
