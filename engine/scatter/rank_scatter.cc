#include "engine/scatter/rank_scatter.h"

#include <algorithm>

namespace hopwave {

void RankScatter::Begin(const RowScatter& scatter) {
  Device& device = *rank().device;
  scatter_ = scatter;
  offsets_ = {device, own_.size() + 1};
  items_ = {device, scatter.sorted ? 0 : scatter.keys};
  grouping_ = {.keys = Get<uint32_t>(Input::kKeys),
               .count = scatter.keys,
               .key_limit = scatter.rows,
               .first_row = static_cast<uint32_t>(own_.begin),
               .rows = static_cast<uint32_t>(own_.size()),
               .offsets = offsets_.data(),
               .items = items_.data()};
  scratch_ = {device, device.kernels<TensorKernels>().ScratchFor(grouping_)};
  grouping_.scratch = scratch_.data();
  if (WorksInPlace(rank())) return;
  const size_t elements = own_.size() * scatter.width;
  values_ = {device, elements * BytesOf(scatter.dtype)};
  args_ = {device, scatter.arg ? elements * sizeof(int64_t) : 0};
}

bool RankScatter::Group(const RowScatter& scatter, const Tuning& tuning, KernelTimes times) {
  own_ = ShareOf(scatter.rows, rank().index, rank().count);
  if (own_.size() == 0 || !slices_.empty()) return true;
  if (steps_taken_ == 0) Begin(scatter);
  TensorKernels& kernels = rank().device->kernels<TensorKernels>();
  times.Measure(rank(), [&] { kernels.Group(grouping_, steps_taken_); });
  if (++steps_taken_ < kernels.StepsFor(grouping_)) return false;
  scratch_ = {};
  Plan(tuning);
  return true;
}

void RankScatter::Plan(const Tuning& tuning) {
  Device& device = *rank().device;
  host_offsets_ = {offsets_.data(), offsets_.size()};
  if (!device.shares_host_memory()) {
    downloaded_offsets_.resize(offsets_.size());
    device.Copy(downloaded_offsets_.data(), offsets_.data(), offsets_.bytes());
    device.Wait();
    host_offsets_ = downloaded_offsets_;
  }
  slices_ = CutIntoSlices(host_offsets_, scatter_.width, scatter_.dtype, tuning,
                          !device.shares_host_memory());
  uint64_t states = 0;
  for (const Slice& slice : slices_) {
    const Reduction part{.reduce = scatter_.reduce, .segments = SegmentsOf(slice)};
    if (!part.has_later_pieces()) continue;
    states = std::max(states, part.segments.slots() * slice.columns.size());
  }
  pieces_ = {device, states * StateBytes(scatter_.dtype, scatter_.arg)};
}

Segments RankScatter::SegmentsOf(const Slice& slice) const {
  const uint64_t begin = host_offsets_[slice.rows.begin];
  return {.offsets = offsets_.data() + slice.rows.begin,
          .rows = static_cast<uint32_t>(slice.rows.size()),
          .begin = begin,
          .end = host_offsets_[slice.rows.end],
          .items = scatter_.sorted ? nullptr : items_.data() + begin};
}

Reduction RankScatter::ReductionOf(const Slice& slice, const ScatterEnds& ends) const {
  const size_t element = BytesOf(scatter_.dtype);
  Operand values{Get<std::byte>(Input::kValues), ends.value_step,
                 Get<uint32_t>(Input::kValueColumns), Get<uint32_t>(Input::kValueRows)};
  Operand weights{Get<std::byte>(Input::kWeights), ends.weight_step,
                  Get<uint32_t>(Input::kWeightColumns), Get<uint32_t>(Input::kWeightRows)};
  if (values.columns != nullptr) {
    values.columns += slice.columns.begin;
    weights.columns += slice.columns.begin;
  } else if (values.data != nullptr) {
    values.data = Get<std::byte>(Input::kValues) + slice.columns.begin * element;
  }

  const bool in_place = WorksInPlace(rank());
  const size_t first =
      ((in_place ? own_.begin : 0) + slice.rows.begin) * scatter_.width + slice.columns.begin;
  auto* const args = reinterpret_cast<int64_t*>(in_place ? ends.args : args_.data());
  return {.dtype = scatter_.dtype,
          .reduce = scatter_.reduce,
          .prior = scatter_.prior,
          .width = static_cast<uint32_t>(slice.columns.size()),
          .segments = SegmentsOf(slice),
          .items = scatter_.keys,
          .values = values,
          .weights = weights,
          .pieces = pieces_.data(),
          .out = (in_place ? ends.values : values_.data()) + first * element,
          .out_step = scatter_.width,
          .args = scatter_.arg ? args + first : nullptr,
          .arg_period = scatter_.positions.period,
          .arg_size = scatter_.positions.size,
          .whole_rows = own_.size(),
          .whole_entries = scatter_.keys};
}

// The rows of the slices before this one cross to the host while it is reduced.
bool RankScatter::Reduce(const ScatterEnds& ends, KernelTimes times) {
  if (slices_done_ == slices_.size()) return true;
  Device& device = *rank().device;
  const Slice& slice = slices_[slices_done_++];
  HandOver(slice.rows.begin, ends);
  times.Measure(rank(),
                [&] { device.kernels<TensorKernels>().ReduceRows(ReductionOf(slice, ends)); });
  const bool done = slices_done_ == slices_.size();
  if (done) HandOver(own_.size(), ends);
  device.WaitAside();
  return done;
}

void RankScatter::HandOver(size_t rows, const ScatterEnds& ends) {
  if (WorksInPlace(rank()) || rank().follows() || rows == rows_handed_over_) return;
  const auto copy = [&](std::byte* whole, const DeviceArray<std::byte>& own) {
    const size_t row_bytes = own.size() / own_.size();
    rank().device->CopyAside(whole + (own_.begin + rows_handed_over_) * row_bytes,
                             own.data() + rows_handed_over_ * row_bytes,
                             (rows - rows_handed_over_) * row_bytes);
  };
  copy(ends.values, values_);
  if (scatter_.arg) copy(ends.args, args_);
  rows_handed_over_ = rows;
}

void MoveOwnRows::Run(RankWorker& worker) const {
  if (worker.rank().index != owner) return;
  std::byte* const rows = worker[own].Own(output) + offset;
  Device& device = worker.device();
  route == Route::kToOwners ? device.Copy(rows, piece.data(), piece.size())
                            : device.Copy(piece.data(), rows, piece.size());
  device.Wait();
}

void GatherRows::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const IndexRange own = ShareOf(keys.size(), rank.index, rank.count);
  if (own.size() == 0) return;
  Device& device = *rank.device;
  const Mirror own_keys(device, keys.subspan(own.begin, own.size()));
  const Mirror own_out(device, out.subspan(own.begin * row_bytes, own.size() * row_bytes));

  own_keys.Upload();
  times.Measure(rank, [&] {
    device.kernels<TensorKernels>().CopyRows({.to = own_out.data(),
                                              .from = worker[inputs].Get<std::byte>(Input::kValues),
                                              .from_rows = own_keys.data(),
                                              .count = static_cast<uint32_t>(own.size()),
                                              .row_bytes = row_bytes});
  });
  own_out.Download();
  device.Wait();
}

}  // namespace hopwave
