// The kernels that group, reduce and move rows. All pointers are to the device's memory, and all
// indices have been checked.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernels.h"
#include "kernels/reduce/reduction.h"

namespace hopwave {

// Turns items' keys into the Segments, within [0, count), of the rows [first_row, first_row +
// rows). A row's items stay in their order.
struct Grouping {
  const uint32_t* keys;
  uint32_t count;
  uint32_t key_limit;
  uint32_t first_row;
  uint32_t rows;
  uint64_t* offsets;  // rows + 1 of them.
  uint32_t* items;    // `count` of them, or null if the keys are sorted, which saves the sort.
  uint32_t* scratch;
};

// Row to_rows[i] of `to` becomes row from_rows[i] of `from`, for each i < count. A null list stands
// for 0, 1, 2 and so on. No row is written twice. Rows are a whole number of 2 bytes.
struct RowCopy {
  void* to;
  const uint32_t* to_rows;
  const void* from;
  const uint32_t* from_rows;
  uint32_t count;
  uint64_t row_bytes;
  uint64_t from_step = 0;  // If the rows of `from` lie further apart. Aligned as Reduction::out is.

  HOPWAVE_HOST_DEVICE uint64_t FromStep() const { return from_step > 0 ? from_step : row_bytes; }
  HOPWAVE_HOST_DEVICE uint64_t ToRow(uint64_t i) const {
    return to_rows != nullptr ? to_rows[i] : i;
  }
  HOPWAVE_HOST_DEVICE uint64_t FromRow(uint64_t i) const {
    return from_rows != nullptr ? from_rows[i] : i;
  }
};

class TensorKernels {
 public:
  static std::unique_ptr<TensorKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<TensorKernels> Load(const gpu::LaunchTarget& target);
  virtual ~TensorKernels() = default;

  // The length of `scratch`, once the rest of `grouping` is filled in.
  virtual size_t ScratchFor(const Grouping& grouping) const = 0;

  // A grouping takes so many steps, in order, each of a few milliseconds.
  virtual uint32_t StepsFor(const Grouping& grouping) const = 0;
  virtual void Group(const Grouping& grouping, uint32_t step) = 0;

  // It must have rows and columns.
  virtual void ReduceRows(const Reduction& reduction) = 0;

  virtual void CopyRows(const RowCopy& copy) = 0;
};

}  // namespace hopwave
