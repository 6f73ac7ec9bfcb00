// Each checks the index, sees the call as one of rows, and hands those out in short jobs.

#include "engine/scatter/scatter.h"

#include <algorithm>
#include <utility>

#include "engine/scatter/rank_scatter.h"

namespace hopwave {
namespace {

// A scatter whose index has passed its check, and whose result has elements.
class ScatterCall {
 public:
  ScatterCall(const std::shared_ptr<Scheduler>& scheduler, const ScatterSpec& spec,
              CallTimer& timer, Checkpoint checkpoint)
      : scheduler_(*scheduler),
        spec_(spec),
        times_(timer.kernels()),
        checkpoint_(checkpoint),
        form_(spec.indexing),
        ranks_(scheduler) {}

  void Group() {
    SendInput(ranks_, Input::kKeys, form_.keys(), checkpoint_);
    const RowScatter scatter{.dtype = spec_.src.dtype,
                             .reduce = spec_.reduce,
                             .prior = spec_.prior,
                             .arg = spec_.arg,
                             .rows = form_.rows(),
                             .width = form_.width(),
                             .keys = static_cast<uint32_t>(form_.keys().size()),
                             .sorted = form_.sorted(),
                             .positions = form_.positions()};
    scheduler_.Run(GroupKeys{ranks_.handle(), scatter, times_}, checkpoint_);
  }

  TensorResult Reduce(const ResultRoom& room) {
    const Shape shape = form_.ToRows(spec_.indexing.target);
    Tensor out = spec_.input ? Tensor::CopyOf(form_.ToRows(*spec_.input), room)
                             : Tensor(spec_.src.dtype, shape, room);
    Tensor arg(DType::kInt64, spec_.arg ? shape : Shape{0}, room);
    const auto [values, weights] = form_.Operands(spec_.src, spec_.weight);
    Send(values, Input::kValues, Input::kValueColumns, Input::kValueRows);
    Send(weights, Input::kWeights, Input::kWeightColumns, Input::kWeightRows);
    if (spec_.input) MoveRows(Output::kValues, out, Route::kToOwners);

    const ScatterEnds ends{values.step, weights.step, out.bytes.data(), arg.bytes.data()};
    scheduler_.Run(ReduceGroups{ranks_.handle(), ends, times_}, checkpoint_);

    MoveRows(Output::kValues, out, Route::kFromOwners);
    TensorResult result{.out = form_.FromRows(std::move(out), room)};
    if (!spec_.arg) return result;
    MoveRows(Output::kArgs, arg, Route::kFromOwners);
    result.arg = form_.FromRows(std::move(arg), room);
    return result;
  }

 private:
  void Send(const RowOperand& operand, Input bytes, Input columns, Input rows) const {
    SendInput(ranks_, bytes, operand.bytes, checkpoint_);
    SendInput(ranks_, columns, operand.columns, checkpoint_);
    SendInput(ranks_, rows, operand.rows, checkpoint_);
  }

  // For each rank that does not reach its rows of the result by itself.
  void MoveRows(Output output, Tensor& whole, Route route) const {
    const auto ranks = static_cast<uint32_t>(scheduler_.devices().size());
    const uint32_t here = scheduler_.processes() > 1 ? 1 : ranks;
    const bool all = route == Route::kToOwners && !scheduler_.shares_host_memory();
    const size_t row_bytes = whole.bytes.size() / form_.rows();
    for (uint32_t owner = all ? 0 : here; owner < ranks; ++owner) {
      const IndexRange rows = ShareOf(form_.rows(), owner, ranks);
      const auto own =
          std::span(whole.bytes).subspan(rows.begin * row_bytes, rows.size() * row_bytes);
      for (size_t offset = 0; offset < own.size();) {
        const auto piece =
            own.subspan(offset, std::min(own.size() - offset, BytesPerMove(scheduler_)));
        scheduler_.Run(MoveOwnRows{ranks_.handle(), output, route, owner, offset, piece},
                       checkpoint_);
        offset += piece.size();
      }
    }
  }

  Scheduler& scheduler_;
  const ScatterSpec& spec_;
  KernelTimes times_;
  Checkpoint checkpoint_;
  RowForm form_;
  Held<RankScatter> ranks_;
};

}  // namespace

TensorResult Compute(const std::shared_ptr<Scheduler>& scheduler, ScatterSpec spec,
                     Checkpoint checkpoint, const Transport& transport) {
  CallTimer timer(*scheduler);
  Indexing& indexing = spec.indexing;
  CheckIndex(indexing);
  const bool only_copies = spec.input && indexing.index.elements() == 0;
  std::optional<ScatterCall> call;
  if (!only_copies && ElementsOf(indexing.target) > 0) {
    CheckSize(spec);
    call.emplace(scheduler, spec, timer, checkpoint).Group();
  }
  timer.LeaveOut(transport.await_values);

  TensorResult result;
  if (call) {
    result = call->Reduce(transport.room);
  } else if (only_copies) {
    result.out = Tensor::CopyOf(*spec.input, transport.room);
  } else {
    result.out = Tensor(spec.src.dtype, indexing.target);
    if (spec.arg) result.arg.emplace(DType::kInt64, indexing.target);
  }
  if (spec.scalar) result.out.shape.clear();
  result.timing = timer.Read();
  return result;
}

TensorResult Compute(const std::shared_ptr<Scheduler>& scheduler, GatherSpec spec,
                     Checkpoint checkpoint, const Transport& transport) {
  CallTimer timer(*scheduler);
  Indexing& indexing = spec.indexing;
  TensorResult result{.out = Tensor(spec.input.dtype, {0})};
  CheckIndex(indexing);
  std::optional<RowForm> form;
  if (indexing.index.elements() > 0) form.emplace(indexing, spec.input.Unrepeated().shape);
  timer.LeaveOut(transport.await_values);

  if (form) {
    Tensor out(spec.input.dtype, form->ToRows(indexing.index.shape), transport.room);
    const Held<RankInputs> inputs(scheduler);
    SendInput(inputs, Input::kValues, form->DistinctRows(spec.input), checkpoint);
    const uint64_t row_bytes = form->width() * BytesOf(out.dtype);
    const size_t most = std::clamp<size_t>(
        BytesPerMove(*scheduler) / (row_bytes + sizeof(uint32_t)), 1,
        scheduler->tuning().RowsPerJob(form->width(), !scheduler->shares_host_memory()));
    for (size_t first = 0; first < form->keys().size(); first += most) {
      const auto keys = form->keys().subspan(first, std::min(most, form->keys().size() - first));
      const auto rows = std::span(out.bytes).subspan(first * row_bytes, keys.size() * row_bytes);
      scheduler->Run(GatherRows{inputs.handle(), row_bytes, keys, rows, timer.kernels()},
                     checkpoint);
    }
    result.out = form->FromRows(std::move(out), transport.room);
  }
  result.out.shape = indexing.given_index.shape;
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
