// The jobs of a scatter and a gather. Each allocates all that it needs before its first kernel.
#pragma once

#include <cstdint>
#include <span>

#include "engine/runtime/timing.h"
#include "kernels/reduce/reduction.h"
#include "tensor/row_form.h"

namespace hopwave {

// A scatter in its RowForm. The ranks take equal runs of the result's rows.
struct ScatterRows {
  DType dtype;
  Reduce reduce;
  Prior prior;
  uint32_t rows;
  uint32_t width;
  std::span<const uint32_t> keys;
  bool sorted;
  RowForm::Product operands;
  ItemPositions positions;
  std::span<std::byte> out;  // Holds the prior values, if there are any.
  std::span<int64_t> args;   // Empty if they are not wanted.
  KernelTimes times;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) {
    routes.ToAll(keys);
    for (RowOperand* operand : {&operands.values, &operands.weights}) {
      routes.ToAll(operand->bytes, operand->columns, operand->rows);
    }
    routes.Add(out, prior == Prior::kNone ? Route::kFromOwners : Route::kToOwnersAndBack, rows);
    routes.Add(args, Route::kFromOwners, rows);
    times.List(routes);
  }
};

// Row i of `out` is row keys[i] of `input`. The ranks take equal runs of `out`.
struct GatherRows {
  uint64_t row_bytes;
  std::span<const std::byte> input;
  std::span<const uint32_t> keys;
  std::span<std::byte> out;
  KernelTimes times;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) {
    routes.ToAll(input, keys);
    routes.Add(out, Route::kFromOwners, keys.size());
    times.List(routes);
  }
};

}  // namespace hopwave
