// TensorKernels on a GPU.

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/reduce/reduce.cuh"
#include "kernels/reduce/tensor_kernels.h"

namespace hopwave::gpu {
namespace {

__global__ void CountUpKernel(uint32_t* numbers, uint32_t count) {
  ForEachIndex(count, [&](uint64_t i) { numbers[i] = static_cast<uint32_t>(i); });
}

__global__ void FindRowsKernel(Grouping grouping, const uint32_t* sorted_keys) {
  ForEachIndex(uint64_t{grouping.rows} + 1, [&](uint64_t row) {
    uint32_t low = 0;
    for (uint32_t high = grouping.count; low < high;) {
      const uint32_t middle = low + (high - low) / 2;
      if (sorted_keys[middle] < grouping.first_row + row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    grouping.offsets[row] = low;
  });
}

// Each thread copies one Unit.
template <typename Unit>
__global__ void CopyRowsKernel(RowCopy copy) {
  const uint64_t width = copy.row_bytes / sizeof(Unit);
  const uint64_t step = copy.FromStep() / sizeof(Unit);
  ForEachIndex(copy.count * width, [&](uint64_t i) {
    static_cast<Unit*>(copy.to)[copy.ToRow(i / width) * width + i % width] =
        static_cast<const Unit*>(copy.from)[copy.FromRow(i / width) * step + i % width];
  });
}

using WideUnit = Vector<uint32_t, kLoadBytes / sizeof(uint32_t)>;

struct ReduceLaunch {
  void (*kernel)(Reduction, Stage, uint64_t);
  uint32_t columns;
};

// Picks a reducer's kernel, with wide strips if those are wanted.
struct KernelOf {
  bool wide;

  template <typename R>
  ReduceLaunch operator()(R /*reducer*/) const {
    constexpr uint32_t kWide = R::kArg ? 1 : kLoadBytes / sizeof(typename R::Element);
    return wide ? ReduceLaunch{ReduceKernel<R, kWide>, kWide} : ReduceLaunch{ReduceKernel<R, 1>, 1};
  }
};

class CudaTensor final : public TensorKernels {
 public:
  explicit CudaTensor(const LaunchTarget& target) : target_(target) {
    Preload(FindRowsKernel, CopyRowsKernel<WideUnit>, CopyRowsKernel<uint32_t>,
            CopyRowsKernel<uint16_t>);
    // Only what an aggregation launches can meet a waiting collective.
    for (int dtype = 0; dtype <= static_cast<int>(DType::kInt64); ++dtype) {
      for (const Reduce reduce : {Reduce::kSum, Reduce::kMin, Reduce::kMax}) {
        for (const bool wide : {false, true}) {
          Preload(VisitReducer(static_cast<DType>(dtype), reduce, false, KernelOf{wide}).kernel);
        }
      }
    }
  }

  // The sorted keys, the items before they are sorted, and the sort's own.
  size_t ScratchFor(const Grouping& grouping) const override {
    if (grouping.items == nullptr) return 0;
    return size_t{2} * grouping.count + CeilDiv(SortBytes(grouping), sizeof(uint32_t));
  }

  uint32_t StepsFor(const Grouping& /*grouping*/) const override { return 1; }

  // A stable sort by key, and then a search for where each row starts.
  void Group(const Grouping& grouping, uint32_t /*step*/) override {
    const bool sorts = grouping.items != nullptr;
    if (sorts) {
      uint32_t* const unsorted = grouping.scratch + grouping.count;
      size_t bytes = SortBytes(grouping);
      Run(CountUpKernel, ShapeFor(target_, grouping.count), unsorted, grouping.count);
      Sort(grouping, unsorted, unsorted + grouping.count, bytes);
    }
    Run(FindRowsKernel, ShapeOfThreads(target_, grouping.rows), grouping,
        sorts ? grouping.scratch : grouping.keys);
  }

  void ReduceRows(const Reduction& reduction) override {
    const bool wide =
        reduction.values.columns == nullptr &&
        (reduction.width | reduction.out_step) * BytesOf(reduction.dtype) % kLoadBytes == 0;
    const ReduceLaunch launch =
        VisitReducer(reduction.dtype, reduction.reduce, reduction.args != nullptr, KernelOf{wide});
    const uint32_t strips = reduction.width / launch.columns;
    const auto run = [&](Stage stage, uint64_t units) {
      const uint64_t blocks =
          std::min<uint64_t>(CeilDiv(units * strips, kReduceThreads), INT32_MAX);
      Run(launch.kernel, {static_cast<unsigned>(blocks), kReduceThreads, 0, target_.stream},
          reduction, stage, units);
    };
    if (reduction.has_later_pieces()) run(Stage::kLaterPieces, reduction.segments.slots());
    run(Stage::kRows, reduction.segments.rows);
  }

  void CopyRows(const RowCopy& copy) override {
    const uint64_t sizes = copy.row_bytes | copy.FromStep();
    if (sizes % sizeof(WideUnit) == 0) return CopyBy<WideUnit>(copy);
    sizes % sizeof(uint32_t) == 0 ? CopyBy<uint32_t>(copy) : CopyBy<uint16_t>(copy);
  }

 private:
  template <typename Unit>
  void CopyBy(const RowCopy& copy) {
    Run(CopyRowsKernel<Unit>, ShapeFor(target_, copy.count * copy.row_bytes / sizeof(Unit)), copy);
  }

  // With no `room`, it only sets `bytes` to what it needs there. Keys that are not sorted differ,
  // so they have at least one bit.
  void Sort(const Grouping& grouping, const uint32_t* unsorted, void* room, size_t& bytes) const {
    const auto bits = static_cast<int>(std::bit_width(grouping.key_limit - 1));
    CheckCuda(
        cub::DeviceRadixSort::SortPairs(room, bytes, grouping.keys, grouping.scratch, unsorted,
                                        grouping.items, grouping.count, 0, bits, target_.stream),
        "sort an index");
  }

  size_t SortBytes(const Grouping& grouping) const {
    size_t bytes = 0;
    Sort(grouping, nullptr, nullptr, bytes);
    return bytes;
  }

  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::TensorKernels> hopwave::TensorKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaTensor>(target);
}
