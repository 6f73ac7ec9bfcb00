// A Reduction on CPU threads. It is bound by fetching rows from memory, so each is asked for well
// before it is added, and the loop over entries keeps its states in registers and stores nothing.

#include <algorithm>
#include <type_traits>

#include "base/prefetch.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/reduce/cpu_tensor.h"
#include "kernels/cpu/reduce/streaming.h"
#include "kernels/reduce/reducers.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kStripColumns = 1024;
constexpr uint64_t kValuesPerTask = 1 << 18;
constexpr uint32_t kVectorBytes = 32;

// A result of this size would not stay in the caches anyway.
constexpr uint64_t kStreamedBytes = uint64_t{8} << 20;

constexpr uint64_t kBandBytes = uint64_t{4} << 20;
constexpr uint64_t kMostBands = 32;

bool ReadsOnce(const Reduction& reduction) { return reduction.items >= reduction.whole_entries; }

// How many entries ahead a row is asked for, and into which cache.
struct Fetching {
  uint64_t first_line;  // It may go earliest, since its address may have to be translated.
  uint64_t other_lines;
  Use use;
};

// As measured on Ice Lake, Zen 2, Zen 3 and Zen 5. Of rows that are read again, many are in the
// cache already, so it takes more of them to keep memory busy.
Fetching FetchingFor(const Reduction& reduction) {
  const bool once = ReadsOnce(reduction);
#ifdef __x86_64__
  if (__builtin_cpu_is("intel")) return {64, 32, Use::kReadLater};
  if (!__builtin_cpu_supports("avx512f")) {
    const bool narrow = reduction.width * BytesOf(reduction.dtype) < 4 * kCacheLine;
    return {narrow && !once ? 32U : 16U, 16, once ? Use::kReadOnce : Use::kRead};
  }
#endif
  return once ? Fetching{40, 20, Use::kReadOnce} : Fetching{64, 32, Use::kRead};
}

// A run of the items, few enough for the cache unless that makes too many runs. A hub's entries
// ascend, so each of its pieces reads a narrow run, and other hubs read the same. The pieces are
// therefore taken band by band, if one call reads the items often enough to gain by that.
struct Band {
  uint64_t index;
  uint64_t count;

  static uint64_t CountFor(const Reduction& reduction) {
    const Segments& segments = reduction.segments;
    if (segments.end - segments.begin < uint64_t{2} * reduction.items) return 1;
    const uint64_t row_bytes = reduction.width * BytesOf(reduction.dtype);
    return std::clamp<uint64_t>(reduction.items * row_bytes / kBandBytes, 1, kMostBands);
  }

  // A slot is in just one band: that of its last entry, which is mostly in its piece.
  bool Holds(const Reduction& reduction, uint64_t slot) const {
    if (count == 1) return true;
    const Segments& segments = reduction.segments;
    const uint64_t entry = std::min(segments.begin + (slot + 1) * kPieceEntries, segments.end) - 1;
    return segments.ItemAt(entry) * count / reduction.items == index;
  }
};

// The first line of `far`, and the others of `near`.
template <size_t kBytes, Use kUse>
void PrefetchRows(const void* far, const void* near) {
  Prefetch<kUse>(far);
#pragma GCC unroll 8
  for (size_t at = kCacheLine; at < kBytes; at += kCacheLine) {
    PrefetchAt<kUse>(static_cast<const char*>(near), at);
  }
}

template <typename R>
struct Strip {
  using T = typename R::Element;
  using Value = typename R::Value;

  Strip(uint32_t first, uint32_t count, bool streaming, Fetching fetching)
      : first(first), count(count), streaming(streaming), fetching(fetching) {}

  uint32_t size() const { return count; }

  void Add(const Reduction& reduction, Entries entries) {
    if (reduction.items == 0) return;
    if (reduction.values.columns != nullptr) return AddProducts(reduction, entries);
    const RowWeights<T> weights{reduction};
    if (!weights.is_weighted()) {
      return AddRows(reduction, entries, [](uint64_t, uint32_t) { return Value{1}; });
    }
    AddRows(reduction, entries,
            [&](uint64_t entry, uint32_t item) { return weights.Of(entry, item); });
  }

  void AddProducts(const Reduction& reduction, Entries entries) {
    for (uint64_t entry = entries.begin; entry < entries.end; ++entry) {
      const uint32_t item = reduction.segments.ItemAt(entry);
      for (uint32_t c = 0; c < count; ++c) {
        states[c] = R::Merge(states[c], R::Of(ProductAt<T>(reduction, item, first + c), item));
      }
    }
  }

  // Plain floats go a block of registers at a time, and a sum, which needs none to spare, takes
  // them all. The states of all else stay in memory.
  template <typename WeightOf>
  void AddRows(const Reduction& reduction, Entries entries, WeightOf weight_of) {
    uint32_t done = 0;
    if constexpr (std::is_floating_point_v<T> && !R::kArg) {
      if constexpr (std::is_same_v<R, Reducer<T, Reduce::kSum>>) {
        done = AddBlocks<16>(reduction, entries, done, weight_of);
      }
      done = AddBlocks<8>(reduction, entries, done, weight_of);
      done = AddBlocks<2>(reduction, entries, done, weight_of);
    }
    if (done == count) return;
    const uint32_t columns = count - done;
    typename R::State* const rest = states + done;
    const auto add = [&](const T* row, uint64_t entry, uint32_t item) {
      const Value weight = weight_of(entry, item);
#pragma GCC ivdep
      for (uint32_t c = 0; c < columns; ++c) {
        rest[c] = R::Merge(rest[c], R::Of(Times(static_cast<Value>(row[c]), weight), item));
      }
    };
    columns * sizeof(T) > kCacheLine ? ForEachRow<4 * kCacheLine>(reduction, entries, done, add)
                                     : ForEachRow<kCacheLine>(reduction, entries, done, add);
  }

  // Returns the column after the last whole block.
  template <uint32_t kVectors, typename WeightOf>
  uint32_t AddBlocks(const Reduction& reduction, Entries entries, uint32_t column,
                     WeightOf weight_of) {
    using Vector [[gnu::vector_size(kVectorBytes), gnu::aligned(sizeof(T)), gnu::may_alias]] = T;
    constexpr uint32_t kColumns = kVectors * kVectorBytes / sizeof(T);
    for (; column + kColumns <= count; column += kColumns) {
      Vector* const home = reinterpret_cast<Vector*>(states + column);
      Vector block[kVectors];
#pragma GCC unroll 16
      for (uint32_t v = 0; v < kVectors; ++v) block[v] = home[v];
      ForEachRow<sizeof(block)>(
          reduction, entries, column, [&](const T* row, uint64_t entry, uint32_t item) {
            const T weight = weight_of(entry, item);
#pragma GCC unroll 16
            for (uint32_t v = 0; v < kVectors; ++v) {
              block[v] = R::Merge(block[v], reinterpret_cast<const Vector*>(row)[v] * weight);
            }
          });
#pragma GCC unroll 16
      for (uint32_t v = 0; v < kVectors; ++v) home[v] = block[v];
    }
    return column;
  }

  // Calls add(row from `column` on, entry, item) for each entry.
  template <size_t kBytes, typename AddRow>
  void ForEachRow(const Reduction& reduction, Entries entries, uint32_t column, AddRow add) const {
    const Segments& segments = reduction.segments;
    const uint64_t left = segments.offsets[segments.rows] - entries.end;
    const uint64_t first_ahead = std::min(fetching.first_line, left);
    const uint64_t others_ahead = std::min(fetching.other_lines, left);
    const Use use = fetching.use;
    const auto row_of = [&](uint32_t item) {
      const void* values = reduction.values.data;
      if (reduction.value_parts != nullptr) {
        values = reduction.value_parts[item / reduction.part_rows];
        item %= reduction.part_rows;
      }
      return static_cast<const T*>(values) + first + column + item * reduction.values.step;
    };
    const auto row_at = [&](uint64_t entry) { return row_of(segments.ItemAt(entry)); };
    for (uint64_t entry = entries.begin; entry < entries.end; ++entry) {
      const T* const far = row_at(entry + first_ahead);
      const T* const near = row_at(entry + others_ahead);
      use == Use::kReadLater  ? PrefetchRows<kBytes, Use::kReadLater>(far, near)
      : use == Use::kReadOnce ? PrefetchRows<kBytes, Use::kReadOnce>(far, near)
                              : PrefetchRows<kBytes, Use::kRead>(far, near);
      const uint32_t item = segments.ItemAt(entry);
      add(row_of(item), entry, item);
    }
  }

  template <typename ElementAt>
  void Write(T* out, ElementAt element_at) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (streaming) return StreamOut(out, count, element_at);
    }
    for (uint32_t c = 0; c < count; ++c) out[c] = element_at(c);
  }

  const uint32_t first;
  const uint32_t count;
  const bool streaming;
  const Fetching fetching;
  alignas(kCacheLine) typename R::State states[kStripColumns];
};

// The reduction is a copy, so that the compiler knows that no store changes it.
template <typename R>
HOPWAVE_HOT void ReduceUnits(const Reduction reduction, Stage stage, IndexRange units, Band band,
                             uint32_t first_column) {
  const uint64_t row_bytes = reduction.width * sizeof(typename R::Element);
  const uint64_t step_bytes = reduction.out_step * sizeof(typename R::Element);
  const bool streaming = reduction.whole_rows * row_bytes >= kStreamedBytes &&
                         (row_bytes | step_bytes) % kCacheLine == 0;
  Strip<R> strip(first_column, std::min(kStripColumns, reduction.width - first_column), streaming,
                 FetchingFor(reduction));
  for (size_t unit = units.begin; unit < units.end; ++unit) {
    if (band.Holds(reduction, unit)) ReduceStrip<R>(reduction, stage, unit, strip);
  }
  if (streaming) FinishStreaming();
}

}  // namespace

void CpuTensor::ReduceRows(const Reduction& reduction) {
  const Segments& segments = reduction.segments;
  const uint64_t strips = CeilDiv(reduction.width, kStripColumns);
  const uint64_t columns = std::clamp<uint64_t>(reduction.width, 16, kStripColumns);
  const auto run = [&](Stage stage, uint64_t units, uint64_t bands) {
    const uint64_t entries_each = 1 + (segments.end - segments.begin) / units;
    const uint64_t grain = CeilDiv(kValuesPerTask, entries_each * columns) * bands;
    const uint64_t tasks_each = CeilDiv(units, grain) * strips;
    team_.ForEachRange(bands * tasks_each, 1, [&](int /*member*/, IndexRange task) {
      const uint64_t first = task.begin % tasks_each / strips * grain;
      VisitReducer(reduction.dtype, reduction.reduce, reduction.args != nullptr,
                   [&]<typename R>(R /*reducer*/) {
                     ReduceUnits<R>(reduction, stage, {first, std::min(first + grain, units)},
                                    {task.begin / tasks_each, bands},
                                    static_cast<uint32_t>(task.begin % strips * kStripColumns));
                   });
    });
  };
  if (reduction.has_later_pieces()) {
    run(Stage::kLaterPieces, segments.slots(), Band::CountFor(reduction));
  }
  run(Stage::kRows, segments.rows, 1);
}

}  // namespace hopwave::cpu
