// Each checks the index, sees the call as one of rows, and hands those out.

#include "engine/scatter/scatter.h"

#include <utility>

#include "engine/scatter/rank_scatter.h"

namespace hopwave {

TensorResult Compute(Scheduler& scheduler, ScatterSpec spec, Checkpoint checkpoint) {
  CallTimer timer(scheduler);
  Indexing& indexing = spec.indexing;
  const DType dtype = spec.src.dtype;
  TensorResult result;
  CheckIndex(indexing);
  if (spec.input && indexing.index.elements() == 0) {
    result.out = Tensor::CopyOf(*spec.input);
  } else if (ElementsOf(indexing.target) == 0) {
    result.out = Tensor(dtype, indexing.target);
    if (spec.arg) result.arg.emplace(DType::kInt64, indexing.target);
  } else {
    CheckSize(spec);
    RowForm form(indexing);
    const Shape shape = form.ToRows(indexing.target);
    Tensor out = spec.input ? Tensor::CopyOf(form.ToRows(*spec.input)) : Tensor(dtype, shape);
    Tensor arg(DType::kInt64, spec.arg ? shape : Shape{0});
    scheduler.Run(ScatterRows{.dtype = dtype,
                              .reduce = spec.reduce,
                              .prior = spec.prior,
                              .rows = form.rows(),
                              .width = form.width(),
                              .keys = form.keys(),
                              .sorted = form.sorted(),
                              .operands = form.Operands(spec.src, spec.weight),
                              .positions = form.positions(),
                              .out = out.bytes,
                              .args = arg.As<int64_t>(),
                              .times = timer.kernels()},
                  checkpoint);
    result.out = form.FromRows(std::move(out));
    if (spec.arg) result.arg = form.FromRows(std::move(arg));
  }
  if (spec.scalar) result.out.shape.clear();
  result.timing = timer.Read();
  return result;
}

TensorResult Compute(Scheduler& scheduler, GatherSpec spec, Checkpoint checkpoint) {
  CallTimer timer(scheduler);
  Indexing& indexing = spec.indexing;
  TensorResult result{.out = Tensor(spec.input.dtype, {0})};
  CheckIndex(indexing);
  if (indexing.index.elements() > 0) {
    RowForm form(indexing, spec.input.Unrepeated().shape);
    Tensor out(spec.input.dtype, form.ToRows(indexing.index.shape));
    scheduler.Run(GatherRows{.row_bytes = form.width() * BytesOf(out.dtype),
                             .input = form.DistinctRows(spec.input),
                             .keys = form.keys(),
                             .out = out.bytes,
                             .times = timer.kernels()},
                  checkpoint);
    result.out = form.FromRows(std::move(out));
  }
  result.out.shape = indexing.given_index.shape;
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
