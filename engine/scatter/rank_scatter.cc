#include "engine/rank_tensors.h"

#include <algorithm>

#include "base/stopwatch.h"

namespace hopwave {
namespace {

// Runs `launch` on an idle device, and waits for it.
template <typename Launch>
std::chrono::nanoseconds Timed(Device& device, Launch launch) {
  device.Wait();
  const Stopwatch watch;
  launch();
  device.Wait();
  return watch.elapsed();
}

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

std::chrono::nanoseconds ScatterOnRank(Rank& rank, const ScatterTask& task) {
  const IndexRange own = ShareOf(task.rows, rank.index, rank.count);
  if (own.size() == 0) return {};
  Device& device = *rank.device;
  TensorKernels& kernels = device.tensor_kernels();
  const auto count = static_cast<uint32_t>(task.keys.size());
  const auto rows = static_cast<uint32_t>(own.size());

  const Mirror keys(device, task.keys);
  const DeviceOperand values(device, task.operands.values);
  const DeviceOperand weights(device, task.operands.weights);
  const Mirror out(device, RowsOf(task.out, own, task.width * BytesOf(task.dtype)));
  const Mirror args(device, RowsOf(task.args, own, task.width));
  const DeviceArray<uint64_t> offsets(device, own.size() + 1);
  const DeviceArray<uint32_t> items(device, task.sorted ? 0 : count);
  Grouping grouping{.keys = keys.data(),
                    .count = count,
                    .key_limit = task.rows,
                    .first_row = static_cast<uint32_t>(own.begin),
                    .rows = rows,
                    .offsets = offsets.data(),
                    .items = items.data()};
  const DeviceArray<uint32_t> scratch(device, kernels.ScratchFor(grouping));
  grouping.scratch = scratch.data();
  Reduction reduction{
      .dtype = task.dtype,
      .reduce = task.reduce,
      .prior = task.prior,
      .width = task.width,
      .segments = {.offsets = offsets.data(), .rows = rows, .end = count, .items = items.data()},
      .items = count,
      .values = values.view(),
      .weights = weights.view(),
      .out = out.data(),
      .out_step = task.width,
      .args = args.data(),
      .arg_period = task.positions.period,
      .arg_size = task.positions.size};
  const DeviceArray<std::byte> pieces(device, reduction.has_later_pieces()
                                                  ? reduction.segments.slots() * task.width *
                                                        StateBytes(task.dtype, !task.args.empty())
                                                  : 0);
  reduction.pieces = pieces.data();

  Upload(keys, values, weights);
  if (task.prior != Prior::kNone) out.Upload();
  const auto time = Timed(device, [&] {
    kernels.Group(grouping);
    kernels.ReduceRows(reduction);
  });
  out.Download();
  args.Download();
  device.Wait();
  return time;
}

std::chrono::nanoseconds GatherOnRank(Rank& rank, const GatherTask& task) {
  const IndexRange own = ShareOf(task.keys.size(), rank.index, rank.count);
  if (own.size() == 0) return {};
  Device& device = *rank.device;
  const Mirror input(device, task.input);
  const Mirror keys(device, RowsOf(task.keys, own, 1));
  const Mirror out(device, RowsOf(task.out, own, task.row_bytes));

  Upload(input, keys);
  const auto time = Timed(device, [&] {
    device.tensor_kernels().CopyRows({.to = out.data(),
                                      .from = input.data(),
                                      .from_rows = keys.data(),
                                      .count = static_cast<uint32_t>(own.size()),
                                      .row_bytes = task.row_bytes});
  });
  out.Download();
  device.Wait();
  return time;
}

void MeasureOnRank(Rank& rank, const Shard& shard, bool weighted, std::span<InDegree> degrees) {
  Device& device = *rank.device;
  const InEdges in = shard.in_edges(rank.index, weighted);
  const Mirror own(device, degrees.subspan(in.base, shard.ownership.rows()));
  device.neighbor_kernels().Measure(in, shard.ownership.rows(), own.data());
  own.Download();
  device.Wait();
}

std::chrono::nanoseconds SampleOnRank(Rank& rank, const Shard& shard, const SampleTask& task) {
  Device& device = *rank.device;
  const InEdges in = shard.in_edges(rank.index, !task.weights.empty());
  Array<uint32_t> rows;
  Array<uint64_t> places;  // Of the same targets' entries, among everyone's.
  Array<uint64_t> offsets(1, 0);
  for (size_t i = 0; i < task.targets.size(); ++i) {
    const uint32_t row = task.targets[i] - in.base;
    if (row >= shard.ownership.rows()) continue;
    rows.push_back(row);
    places.push_back(task.offsets[i] - task.offsets[0]);
    offsets.push_back(offsets.back() + (task.offsets[i + 1] - task.offsets[i]));
  }
  if (offsets.back() == 0) return {};
  Array<Vertex> sources(offsets.back());
  Array<double> weights(task.weights.empty() ? 0 : offsets.back());
  const Mirror device_rows(device, std::span(rows));
  const Mirror device_offsets(device, std::span(offsets));
  const Mirror device_sources(device, std::span(sources));
  const Mirror device_weights(device, std::span(weights));

  Upload(device_rows, device_offsets);
  const auto time = Timed(device, [&] {
    const EdgeLists lists{device_offsets.data(), static_cast<uint32_t>(rows.size()),
                          device_sources.data(), device_weights.data()};
    device.neighbor_kernels().Sample(in,
                                     {device_rows.data(), shard.labels.data(), task.seed, lists});
  });
  device_sources.Download();
  device_weights.Download();
  device.Wait();

  const auto hand_over = [&](const auto& own, auto all) {
    for (size_t i = 0; !own.empty() && i < rows.size(); ++i) {
      std::copy(own.data() + offsets[i], own.data() + offsets[i + 1], all.data() + places[i]);
    }
  };
  hand_over(sources, task.sources);
  hand_over(weights, task.weights);
  return time;
}

}  // namespace hopwave
