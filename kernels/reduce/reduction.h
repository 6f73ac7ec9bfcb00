// One reduction of rows by segment, as plain views of device memory.
//
// Scatters and aggregations are all this. A row of the result is reduced in the order of its
// entries, and never by atomics, so it has the same bits however the work is shared out. So that
// one hot row can be shared too, rows are cut into pieces at fixed distances from their start. Each
// piece is reduced alone, and then the pieces are, in order.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "tensor/dtype.h"
#include "tensor/reduce.h"

namespace hopwave {

// Changing it changes the last bits of long floating-point sums.
inline constexpr uint32_t kPieceEntries = 512;

// Row r has the entries [offsets[r], offsets[r + 1]), all of which lie within [begin, end).
struct Segments {
  const uint64_t* offsets;
  uint32_t rows;
  uint64_t begin;
  uint64_t end;
  const uint32_t* items;  // From entry `begin` on. If null, entry k is item k.
  const double* weights;  // Likewise. May be null.

  HOPWAVE_HOST_DEVICE uint32_t ItemAt(uint64_t entry) const {
    return items != nullptr ? items[entry - begin] : static_cast<uint32_t>(entry);
  }

  // A piece that is not its row's first starts at least a piece after any other such. So each has
  // a slot to itself, which follows from where it starts, and no list of them need be made.
  HOPWAVE_HOST_DEVICE uint64_t slots() const { return CeilDiv(end - begin, kPieceEntries); }
  HOPWAVE_HOST_DEVICE uint64_t SlotAt(uint64_t entry) const {
    return (entry - begin) / kPieceEntries;
  }
};

// As a RowOperand.
struct Operand {
  const void* data;
  uint64_t step;
  const uint32_t* columns;
  const uint32_t* rows;
};

// A state is a reduction that is under way, of one element.
inline size_t StateBytes(DType dtype, bool arg) {
  return VisitDType(dtype, [&]<typename T>(T /*element*/) { return sizeof(Widened<T>); }) *
         (arg ? 2 : 1);
}

struct Reduction {
  DType dtype;
  Reduce reduce;
  Prior prior;
  uint32_t width;
  Segments segments;

  uint32_t items;  // How many the operands hold.
  Operand values;
  Operand weights;  // `data` may be null. Not together with the segments' weights.

  // On a CPU, the values may lie in several parts in place of `values.data`, with so many rows
  // each.
  const std::byte* const* value_parts;
  uint32_t part_rows;

  void* pieces;  // Scratch: segments.slots() rows of states.

  // The rows of the result lie `out_step` elements apart. They are aligned to any power of two, up
  // to a cache line, that divides both their length and that step.
  void* out;
  uint64_t out_step;
  const uint32_t* out_rows;  // If set, where in `out` each row goes. UINT32_MAX drops one. Not
  // with a prior.

  // If set, gets each winner's item / arg_period % arg_size, or arg_size where there is none.
  int64_t* args;
  uint32_t arg_period;
  uint32_t arg_size;

  // Those of the whole work, of which this may be a slice. They show what will stay in a cache.
  uint64_t whole_rows;
  uint64_t whole_entries;

  // Whether pieces after a row's first may exist, and so have to be reduced beforehand.
  bool has_later_pieces() const { return reduce != Reduce::kAssign && segments.slots() > 1; }
};

}  // namespace hopwave
