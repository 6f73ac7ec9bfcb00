// The engine's stateless calls: check the index, see the call as one of rows, and hand those out.

#include <utility>

#include "engine/call_timer.h"
#include "engine/engine.h"

namespace hopwave {

TensorResult Engine::Run(ScatterSpec spec, Checkpoint checkpoint) {
  CallTimer timer(*scheduler_);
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
    scheduler_->Run(job::Scatter{{.dtype = dtype,
                                  .reduce = spec.reduce,
                                  .prior = spec.prior,
                                  .rows = form.rows(),
                                  .width = form.width(),
                                  .keys = form.keys(),
                                  .sorted = form.sorted(),
                                  .operands = form.Operands(spec.src, spec.weight),
                                  .positions = form.positions(),
                                  .out = out.bytes,
                                  .args = arg.As<int64_t>()},
                                 timer.kernels()},
                    checkpoint);
    result.out = form.FromRows(std::move(out));
    if (spec.arg) result.arg = form.FromRows(std::move(arg));
  }
  if (spec.scalar) result.out.shape.clear();
  result.timing = timer.Read();
  return result;
}

TensorResult Engine::Run(GatherSpec spec, Checkpoint checkpoint) {
  CallTimer timer(*scheduler_);
  Indexing& indexing = spec.indexing;
  TensorResult result{.out = Tensor(spec.input.dtype, {0})};
  CheckIndex(indexing);
  if (indexing.index.elements() > 0) {
    RowForm form(indexing, spec.input.Unrepeated().shape);
    Tensor out(spec.input.dtype, form.ToRows(indexing.index.shape));
    scheduler_->Run(job::Gather{{.row_bytes = form.width() * BytesOf(out.dtype),
                                 .input = form.DistinctRows(spec.input),
                                 .keys = form.keys(),
                                 .out = out.bytes},
                                timer.kernels()},
                    checkpoint);
    result.out = form.FromRows(std::move(out));
  }
  result.out.shape = indexing.given_index.shape;
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
