// TensorKernels on a GPU.

#include <bit>

#include "kernels/cuda/group.cuh"
#include "kernels/cuda/reduce.cuh"

namespace hopwave::gpu {
namespace {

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
    Preload(CountDigitsKernel, ScanCountsKernel, PlaceKeysKernel, FindRowsKernel,
            CopyRowsKernel<WideUnit>, CopyRowsKernel<uint32_t>, CopyRowsKernel<uint16_t>);
    // Only what an aggregation launches can meet a waiting collective.
    for (int dtype = 0; dtype <= static_cast<int>(DType::kInt64); ++dtype) {
      for (const Reduce reduce : {Reduce::kSum, Reduce::kMin, Reduce::kMax}) {
        for (const bool wide : {false, true}) {
          Preload(VisitReducer(static_cast<DType>(dtype), reduce, false, KernelOf{wide}).kernel);
        }
      }
    }
  }

  // Two arrays of keys, one of items, the counts and the totals.
  size_t ScratchFor(const Grouping& grouping) const override {
    if (grouping.items == nullptr) return 0;
    return size_t{3} * grouping.count + (CeilDiv(grouping.count, kSortTile) + 1) * kDigits;
  }

  void Group(const Grouping& grouping) override {
    const uint32_t* const keys = grouping.items != nullptr ? Sort(grouping) : grouping.keys;
    Run(FindRowsKernel, ShapeOfThreads(target_, grouping.rows), grouping, keys);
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

  // Returns the sorted keys. The arrays take turns, so that the last pass fills `grouping.items`.
  const uint32_t* Sort(const Grouping& grouping) {
    const size_t count = grouping.count;
    uint32_t* const keys[] = {grouping.scratch, grouping.scratch + count};
    uint32_t* const items[] = {grouping.items, grouping.scratch + 2 * count};
    SortPass pass{.count = grouping.count, .keys = grouping.keys};
    pass.totals = grouping.scratch + 3 * count;
    pass.counts = pass.totals + kDigits;
    const auto blocks = [&](uint64_t count, size_t shared_bytes) {
      return ShapeOfThreads(target_, count * kThreads, shared_bytes);
    };

    // Keys that are not sorted differ, so there is at least one pass.
    for (auto left = CeilDiv(std::bit_width(grouping.key_limit - 1), kDigitBits); left-- > 0;) {
      pass.sorted_keys = keys[left % 2];
      pass.sorted_items = items[left % 2];
      Run(CountDigitsKernel, blocks(pass.tiles(), sizeof(CountStorage)), pass);
      Run(ScanCountsKernel, blocks(kDigits / kScanDigits, sizeof(ScanStorage)), pass);
      Run(PlaceKeysKernel, blocks(pass.tiles(), sizeof(PlaceStorage)), pass);
      pass.keys = pass.sorted_keys;
      pass.items = pass.sorted_items;
      pass.shift += kDigitBits;
    }
    return pass.keys;
  }

  LaunchTarget target_;
};

}  // namespace

std::unique_ptr<TensorKernels> LoadTensorKernels(const LaunchTarget& target) {
  return std::make_unique<CudaTensor>(target);
}

}  // namespace hopwave::gpu
