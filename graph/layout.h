// A finished graph in a form that does not depend on the devices: its vertices in storage order,
// and a row of neighbours for each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/memory.h"
#include "graph/edge_list.h"

namespace hopwave {

// An undirected graph has out-edges only, which hold each edge both ways round and a loop once.
enum class Side : uint8_t { kOut, kIn };

struct EdgeTraits {
  bool undirected = false;
  bool deduplicated = false;  // No two edges have the same ends, type and cells.
  bool weighted = false;
  bool skew = false;  // As in EdgeList.
  std::vector<std::string> type_names;
  ColumnNames columns;  // Those that were loaded. A batch's table is read by the same names.
  std::vector<ColumnType> edge_columns;

  bool typed() const { return !type_names.empty(); }

  uint64_t appended_texts() const {
    uint64_t count = 0;
    for (const ColumnType& type : edge_columns) count += type.text_count() - type.sorted_texts();
    return count;
  }

  // Only aggregations use weights, so a row has those of the edges into its vertex.
  bool HasWeights(Side side) const { return weighted && side == sides().back(); }

  std::span<const Side> sides() const {
    static constexpr Side kBoth[] = {Side::kOut, Side::kIn};
    return {kBoth, undirected ? 1U : 2U};
  }
};

// All but the rows.
struct Layout {
  EdgeTraits traits;
  IdMap ids;
  Array<Place> place_of;  // By position.
};

// The rows at consecutive places. Each is sorted by neighbour, then by type, and then by arrival.
struct RowBlock {
  uint32_t first_place = 0;
  Array<uint64_t> offsets;    // From 0, and one more than there are rows.
  Array<uint32_t> neighbors;  // As places.
  Array<EdgeType> types;      // One for each neighbour, or none at all.
  Array<double> weights;      // Likewise.
  Array<Cell> cells;          // For each neighbour in turn, one of each column.

  uint32_t rows() const { return static_cast<uint32_t>(offsets.size() - 1); }
  uint32_t end_place() const { return first_place + rows(); }

  // What a row is sorted by.
  uint64_t KeyAt(uint64_t entry) const {
    return KeyOf(neighbors[entry], types.empty() ? 0 : types[entry]);
  }
  static constexpr uint64_t KeyOf(uint32_t neighbor, EdgeType type) {
    return uint64_t{neighbor} << kTypeBits | type;
  }
  static constexpr int kTypeBits = 16;
};

// A graph's rows, a block at a time, so that no one need hold a second copy of them all. For each
// of the sides in turn, call Open(), and then Next() until it returns false.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // By place, the most entries that each row will have. They last until Next() returns false.
  virtual std::span<const uint64_t> Open(Side side) = 0;

  virtual bool Next(RowBlock& block) = 0;
};

}  // namespace hopwave
