// A Reduction on CPU threads. It is bound by fetching rows from memory, so the states simply stay
// in the first-level cache, and each row is asked for well before it is added.

#include <algorithm>

#include "kernels/cpu/cpu_tensor.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/reducers.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kStripColumns = 1024;
constexpr uint64_t kValuesPerTask = 1 << 18;

// About as many cache lines as a core can have on their way. The hardware follows a longer row by
// itself.
constexpr uint32_t kLinesAhead = 32;
constexpr uint32_t kMaxLinesOfRow = 8;

template <typename R>
struct Strip {
  using T = typename R::Element;
  using Value = typename R::Value;

  Strip(uint32_t first, uint32_t count)
      : first(first),
        count(count),
        lines(std::min<uint32_t>(CeilDiv(count * sizeof(T), kCacheLine), kMaxLinesOfRow)),
        ahead(kLinesAhead / lines) {}

  uint32_t size() const { return count; }

  // Calls add(entry, item) for the entries whose items are here.
  template <typename AddRow>
  void ForEachHeld(const Reduction& reduction, Entries entries, AddRow add) const {
    const Segments& segments = reduction.segments;
    for (uint64_t entry = entries.begin; entry < entries.end; ++entry) {
      const uint64_t later = std::min(entry + ahead, segments.end - 1);
      const uint32_t soon = segments.ItemAt(later) - reduction.first_item;
      if (soon < reduction.items && reduction.values.columns == nullptr) {
        const auto* const row = reinterpret_cast<const char*>(RowOf(reduction, soon));
        for (uint32_t line = 0; line < lines; ++line) __builtin_prefetch(row + line * kCacheLine);
      }
      const uint32_t item = segments.ItemAt(entry) - reduction.first_item;
      if (item < reduction.items) add(entry, item);
    }
  }

  const T* RowOf(const Reduction& reduction, uint32_t item) const {
    return static_cast<const T*>(reduction.values.data) + item * reduction.values.step + first;
  }

  template <typename ValueAt>
  void MergeRow(uint32_t item, ValueAt value_at) {
    const uint32_t columns = count;
#pragma GCC ivdep
    for (uint32_t c = 0; c < columns; ++c)
      states[c] = R::Merge(states[c], R::Of(value_at(c), item));
  }

  void Add(const Reduction& reduction, Entries entries) {
    const RowWeights<T> weights{reduction};
    if (reduction.values.columns != nullptr) {
      ForEachHeld(reduction, entries, [&](uint64_t /*entry*/, uint32_t item) {
        MergeRow(item, [&](uint32_t c) { return ProductAt<T>(reduction, item, first + c); });
      });
    } else if (weights.is_weighted()) {
      ForEachHeld(reduction, entries, [&](uint64_t entry, uint32_t item) {
        const T* const row = RowOf(reduction, item);
        const Value weight = weights.Of(entry, item);
        MergeRow(item, [&](uint32_t c) { return Times(static_cast<Value>(row[c]), weight); });
      });
    } else {
      ForEachHeld(reduction, entries, [&](uint64_t /*entry*/, uint32_t item) {
        const T* const row = RowOf(reduction, item);
        MergeRow(item, [&](uint32_t c) { return static_cast<Value>(row[c]); });
      });
    }
  }

  const uint32_t first;
  const uint32_t count;
  const uint32_t lines;
  const uint32_t ahead;
  alignas(kCacheLine) typename R::State states[kStripColumns];
};

// The reduction is a copy, so that the compiler knows that no store changes it.
template <typename R>
HOPWAVE_HOT void ReduceUnits(const Reduction reduction, Stage stage, IndexRange units,
                             uint32_t first_column) {
  Strip<R> strip(first_column, std::min(kStripColumns, reduction.width - first_column));
  for (size_t unit = units.begin; unit < units.end; ++unit) {
    ReduceStrip<R>(reduction, stage, unit, strip);
  }
}

}  // namespace

void CpuTensor::ReduceRows(const Reduction& reduction) {
  const Segments& segments = reduction.segments;
  const uint64_t strips = CeilDiv(reduction.width, kStripColumns);
  const uint64_t columns = std::clamp<uint64_t>(reduction.width, 16, kStripColumns);
  const auto run = [&](Stage stage, uint64_t units) {
    const uint64_t entries_each = 1 + (segments.end - segments.begin) / units;
    const uint64_t grain = CeilDiv(kValuesPerTask, entries_each * columns);
    team_.ForEachRange(CeilDiv(units, grain) * strips, 1, [&](int /*member*/, IndexRange task) {
      const uint64_t first = task.begin / strips * grain;
      VisitReducer(reduction.dtype, reduction.reduce, reduction.args != nullptr,
                   [&]<typename R>(R /*reducer*/) {
                     ReduceUnits<R>(reduction, stage, {first, std::min(first + grain, units)},
                                    static_cast<uint32_t>(task.begin % strips * kStripColumns));
                   });
    });
  };
  if (reduction.has_later_pieces()) run(Stage::kLaterPieces, segments.slots());
  run(Stage::kRows, segments.rows);
}

}  // namespace hopwave::cpu
