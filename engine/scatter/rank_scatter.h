// One rank's part in a scatter or a gather, and its jobs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/runtime/timing.h"
#include "engine/scatter/rank_inputs.h"
#include "engine/scatter/slices.h"
#include "kernels/reduce/tensor_kernels.h"
#include "tensor/row_form.h"

namespace hopwave {

// A scatter in its RowForm. The ranks take equal runs of the result's rows.
struct RowScatter {
  DType dtype;
  Reduce reduce;
  Prior prior;
  bool arg;
  uint32_t rows;
  uint32_t width;
  uint32_t keys;
  bool sorted;
  ItemPositions positions;
};

enum class Output { kValues, kArgs };

// What the last stage needs beyond the inputs. The pointers are to the caller's whole result.
struct ScatterEnds {
  uint64_t value_step;
  uint64_t weight_step;
  std::byte* values;
  std::byte* args;
};

// Group() needs only the keys, and Reduce() the other inputs and any prior values. Each does a
// moment's work, and returns whether it is done.
class RankScatter : public RankInputs {
 public:
  using RankInputs::RankInputs;

  bool Group(const RowScatter& scatter, const Tuning& tuning, KernelTimes times);
  bool Reduce(const ScatterEnds& ends, KernelTimes times);

  // Its own rows, unless it works in place. Reduce() hands them over unless it follows.
  std::byte* Own(Output output) const {
    return output == Output::kValues ? values_.data() : args_.data();
  }

 private:
  void Begin(const RowScatter& scatter);
  void Plan(const Tuning& tuning);
  Segments SegmentsOf(const Slice& slice) const;
  Reduction ReductionOf(const Slice& slice, const ScatterEnds& ends) const;
  void HandOver(size_t rows, const ScatterEnds& ends);

  RowScatter scatter_{};
  IndexRange own_{};
  Grouping grouping_{};
  uint32_t steps_taken_ = 0;
  DeviceArray<uint64_t> offsets_;
  DeviceArray<uint32_t> items_;
  DeviceArray<uint32_t> scratch_;

  Array<uint64_t> downloaded_offsets_;
  std::span<const uint64_t> host_offsets_;
  std::vector<Slice> slices_;
  size_t slices_done_ = 0;
  size_t rows_handed_over_ = 0;
  DeviceArray<std::byte> pieces_;
  DeviceArray<std::byte> values_;
  DeviceArray<std::byte> args_;
};

struct GroupKeys {
  Handle<RankScatter> own;
  RowScatter scatter;
  KernelTimes times;

  bool Run(RankWorker& worker) const {
    return worker.Make(own, worker.rank()).Group(scatter, worker.tuning(), times);
  }
  void List(Routes& routes) { times.List(routes); }
};

struct ReduceGroups {
  Handle<RankScatter> own;
  ScatterEnds ends;
  KernelTimes times;

  bool Run(RankWorker& worker) const { return worker[own].Reduce(ends, times); }
  void List(Routes& routes) { times.List(routes); }
};

// Copies a piece of one rank's own rows to it, or back from it.
struct MoveOwnRows {
  Handle<RankScatter> own;
  Output output;
  Route route;  // kToOwners or kFromOwners.
  uint32_t owner;
  size_t offset;
  std::span<std::byte> piece;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) { routes.Add(piece, route, /*rows=*/1, owner); }
};

// Row i of `out` is row keys[i] of the input. The ranks take equal runs of `out`.
struct GatherRows {
  Handle<RankInputs> inputs;
  uint64_t row_bytes;
  std::span<const uint32_t> keys;
  std::span<std::byte> out;
  KernelTimes times;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) {
    routes.ToAll(keys);
    routes.Add(out, Route::kFromOwners, keys.size());
    times.List(routes);
  }
};

}  // namespace hopwave
