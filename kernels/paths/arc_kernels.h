// The kernels that list a frontier's arcs with their values, and the steps that every back end
// shares.
#pragma once

#include <memory>

#include "kernels/kernels.h"
#include "kernels/walk/arcs.h"

namespace hopwave {

inline constexpr uint32_t kNoColumn = UINT32_MAX;

struct ListedArc {
  Cell value;      // Of the column that was asked for, if one was.
  uint64_t index;  // Among its rank's arcs on its side.
  Vertex to;
  uint32_t type;
};

HOPWAVE_HOST_DEVICE inline ListedArc ListArc(const Adjacency& side, uint64_t arc, Vertex to,
                                             uint32_t column) {
  return {column == kNoColumn ? 0 : side.columns[column][arc], arc, to, side.TypeOf(arc)};
}

// The arcs of rows[i] go to the slots from starts[i] on. One that the filter stops leads to
// kNoVertex.
struct ArcListing {
  Adjacency side;
  EdgeFilter filter;
  uint32_t column;
  uint32_t count;  // Of the rows.
  const uint32_t* rows;
  const uint64_t* starts;
  ListedArc* out;

  // Work is shared out by slots, so a hub is no longer than any other row.
  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const {
    uint32_t i = 0;
    for (uint32_t span = count; span > 1; span -= span / 2) {
      if (starts[i + span / 2] <= slot) i += span / 2;
    }
    const uint64_t arc = side.offsets[rows[i]] + (slot - starts[i]);
    out[slot] = ListArc(side, arc, Cross(side, arc, filter), column);
  }
};

// Replaces each of some arcs' indexes with that arc's cell.
struct CellLookup {
  const Cell* const* columns;
  uint32_t column;
  Cell* slots;

  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const { slots[slot] = columns[column][slots[slot]]; }
};

class ArcKernels {
 public:
  static std::unique_ptr<ArcKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<ArcKernels> Load(const gpu::LaunchTarget& target);
  virtual ~ArcKernels() = default;

  virtual void Fill(const ArcListing& listing, uint64_t slots) = 0;
  virtual void Fill(const CellLookup& lookup, uint64_t slots) = 0;
};

}  // namespace hopwave
