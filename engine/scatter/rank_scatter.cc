#include "engine/scatter/rank_scatter.h"

#include "kernels/reduce/tensor_kernels.h"

namespace hopwave {
namespace {

// The given rows of a matrix, unless it is empty.
template <typename T>
std::span<T> RowsOf(std::span<T> matrix, IndexRange rows, uint64_t row_size) {
  return matrix.empty() ? matrix : matrix.subspan(rows.begin * row_size, rows.size() * row_size);
}

struct DeviceOperand {
  DeviceOperand(Device& device, const RowOperand& host)
      : bytes(device, host.bytes),
        columns(device, host.columns),
        rows(device, host.rows),
        step(host.step) {}

  void Upload() const { hopwave::Upload(bytes, columns, rows); }
  Operand view() const { return {bytes.data(), step, columns.data(), rows.data()}; }

  Mirror<const std::byte> bytes;
  Mirror<const uint32_t> columns;
  Mirror<const uint32_t> rows;
  uint64_t step;
};

}  // namespace

void ScatterRows::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const IndexRange own = ShareOf(rows, rank.index, rank.count);
  if (own.size() == 0) return;
  Device& device = *rank.device;
  TensorKernels& kernels = device.kernels<TensorKernels>();
  const auto count = static_cast<uint32_t>(keys.size());
  const auto own_rows = static_cast<uint32_t>(own.size());

  const Mirror device_keys(device, keys);
  const DeviceOperand values(device, operands.values);
  const DeviceOperand weights(device, operands.weights);
  const Mirror own_out(device, RowsOf(out, own, width * BytesOf(dtype)));
  const Mirror own_args(device, RowsOf(args, own, width));
  const DeviceArray<uint64_t> offsets(device, own.size() + 1);
  const DeviceArray<uint32_t> items(device, sorted ? 0 : count);
  Grouping grouping{.keys = device_keys.data(),
                    .count = count,
                    .key_limit = rows,
                    .first_row = static_cast<uint32_t>(own.begin),
                    .rows = own_rows,
                    .offsets = offsets.data(),
                    .items = items.data()};
  const DeviceArray<uint32_t> scratch(device, kernels.ScratchFor(grouping));
  grouping.scratch = scratch.data();
  Reduction reduction{.dtype = dtype,
                      .reduce = reduce,
                      .prior = prior,
                      .width = width,
                      .segments = {.offsets = offsets.data(),
                                   .rows = own_rows,
                                   .end = count,
                                   .items = items.data()},
                      .items = count,
                      .values = values.view(),
                      .weights = weights.view(),
                      .out = own_out.data(),
                      .out_step = width,
                      .args = own_args.data(),
                      .arg_period = positions.period,
                      .arg_size = positions.size};
  const DeviceArray<std::byte> pieces(
      device, reduction.has_later_pieces()
                  ? reduction.segments.slots() * width * StateBytes(dtype, !args.empty())
                  : 0);
  reduction.pieces = pieces.data();

  Upload(device_keys, values, weights);
  if (prior != Prior::kNone) own_out.Upload();
  times.Measure(rank, [&] {
    kernels.Group(grouping);
    kernels.ReduceRows(reduction);
  });
  own_out.Download();
  own_args.Download();
  device.Wait();
}

void GatherRows::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const IndexRange own = ShareOf(keys.size(), rank.index, rank.count);
  if (own.size() == 0) return;
  Device& device = *rank.device;
  TensorKernels& kernels = device.kernels<TensorKernels>();
  const Mirror device_input(device, input);
  const Mirror device_keys(device, RowsOf(keys, own, 1));
  const Mirror own_out(device, RowsOf(out, own, row_bytes));

  Upload(device_input, device_keys);
  times.Measure(rank, [&] {
    kernels.CopyRows({.to = own_out.data(),
                      .from = device_input.data(),
                      .from_rows = device_keys.data(),
                      .count = static_cast<uint32_t>(own.size()),
                      .row_bytes = row_bytes});
  });
  own_out.Download();
  device.Wait();
}

}  // namespace hopwave
