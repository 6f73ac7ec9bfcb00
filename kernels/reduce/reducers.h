// The arithmetic of a Reduction, and its order. A back end adds only the loop over entries.
#pragma once

#include <cmath>
#include <type_traits>

#include "kernels/reduce/reduction.h"

namespace hopwave {

template <typename T, Reduce kKind>
struct Reducer {
  using Element = T;
  using Value = Widened<T>;
  using State = Value;
  static constexpr bool kArg = false;

  HOPWAVE_HOST_DEVICE static State Empty() {
    if constexpr (kKind == Reduce::kSum || kKind == Reduce::kMul) {
      return kKind == Reduce::kMul ? 1 : 0;
    } else if constexpr (std::is_integral_v<T>) {
      constexpr auto kGreatest = static_cast<T>(~std::make_unsigned_t<T>{0} >> 1);
      return kKind == Reduce::kMin ? kGreatest : ~kGreatest;
    } else {
      return kKind == Reduce::kMin ? INFINITY : -INFINITY;
    }
  }

  HOPWAVE_HOST_DEVICE static State Of(Value value, uint32_t /*item*/) { return value; }
  HOPWAVE_HOST_DEVICE static Value ValueOf(State state) { return state; }

  // The earlier wins a tie, and a NaN beats any number. Here and below, V is a Value or a vector of
  // them.
  template <typename V>
  HOPWAVE_HOST_DEVICE static auto Beats(V later, V earlier) {
    const auto loses = kKind == Reduce::kMin ? later >= earlier : later <= earlier;
    return (loses == 0) & (earlier == earlier);  // NOLINT(misc-redundant-expression)
  }

  template <typename V>
  HOPWAVE_HOST_DEVICE static V Merge(V earlier, V later) {
    if constexpr (kKind == Reduce::kSum) {
      return Plus(earlier, later);
    } else if constexpr (kKind == Reduce::kMul) {
      return Times(earlier, later);
    } else {
      return Beats(later, earlier) ? later : earlier;
    }
  }
};

// A minimum or maximum that remembers which item won.
template <typename T, Reduce kKind>
struct ArgReducer : Reducer<T, kKind> {
  using Plain = Reducer<T, kKind>;
  using Value = Widened<T>;
  struct State {
    Value value;
    uint32_t item;
  };
  static constexpr bool kArg = true;
  static constexpr uint32_t kNoItem = UINT32_MAX;

  HOPWAVE_HOST_DEVICE static State Empty() { return {Plain::Empty(), kNoItem}; }
  HOPWAVE_HOST_DEVICE static State Of(Value value, uint32_t item) { return {value, item}; }
  HOPWAVE_HOST_DEVICE static Value ValueOf(State state) { return state.value; }

  HOPWAVE_HOST_DEVICE static State Merge(State earlier, State later) {
    return earlier.item == kNoItem || Plain::Beats(later.value, earlier.value) ? later : earlier;
  }
};

// Returns visit(R{}), with the reducer R that does the work. A mean is a sum until its last step,
// and an assignment is the maximum of a row's last entry alone.
template <typename Visit>
auto VisitReducer(DType dtype, Reduce reduce, bool arg, Visit visit) {
  return VisitDType(dtype, [&]<typename T>(T /*element*/) {
    switch (reduce) {
      case Reduce::kSum:
      case Reduce::kMean:
        return visit(Reducer<T, Reduce::kSum>{});
      case Reduce::kMul:
        return visit(Reducer<T, Reduce::kMul>{});
      case Reduce::kMin:
        return arg ? visit(ArgReducer<T, Reduce::kMin>{}) : visit(Reducer<T, Reduce::kMin>{});
      case Reduce::kMax:
      case Reduce::kAssign:
        break;
    }
    return arg ? visit(ArgReducer<T, Reduce::kMax>{}) : visit(Reducer<T, Reduce::kMax>{});
  });
}

struct Entries {
  uint64_t begin;
  uint64_t end;
};

// The piece in `slot`, which is empty if there is none. Its row holds the slot's first entry.
HOPWAVE_HOST_DEVICE inline Entries LaterPiece(const Segments& segments, uint64_t slot) {
  const uint64_t entry = segments.begin + slot * kPieceEntries;
  uint32_t row = 0;
  for (uint32_t span = segments.rows; span > 1; span -= span / 2) {
    if (segments.offsets[row + span / 2] <= entry) row += span / 2;
  }
  const uint64_t row_begin = segments.offsets[row];
  const uint64_t row_end = segments.offsets[row + 1];
  if (row_begin >= entry) return {};
  const uint64_t begin = row_begin + RoundUp(entry - row_begin, kPieceEntries);
  if (begin >= row_end) return {};
  return {begin, row_end - begin < kPieceEntries ? row_end : begin + kPieceEntries};
}

// A strip is a few adjacent columns, as one thread holds them:
//
//   State* states        one for each column
//   uint32_t first       the first column
//   uint32_t size()
//   void Add(const Reduction&, Entries)     merges in the entries' values, in order
//   void Write(T* out, element_at)          sets each out[c] to element_at(c)

template <typename R, typename Strip>
HOPWAVE_HOST_DEVICE void Clear(Strip& strip) {
  for (uint32_t c = 0; c < strip.size(); ++c) strip.states[c] = R::Empty();
}

template <typename R, typename Strip>
HOPWAVE_HOST_DEVICE void Save(const Strip& strip, void* states, uint64_t at) {
  auto* const to = static_cast<typename R::State*>(states) + at;
  for (uint32_t c = 0; c < strip.size(); ++c) to[c] = strip.states[c];
}

template <typename R, typename Strip>
HOPWAVE_HOST_DEVICE void MergeSaved(Strip& strip, const void* states, uint64_t at, uint64_t count,
                                    uint64_t stride) {
  for (uint64_t i = 0; i < count; ++i) {
    const auto* const from = static_cast<const typename R::State*>(states) + at + i * stride;
    for (uint32_t c = 0; c < strip.size(); ++c)
      strip.states[c] = R::Merge(strip.states[c], from[c]);
  }
}

template <typename R, typename Strip>
HOPWAVE_HOST_DEVICE void Finish(const Reduction& reduction, Strip& strip, uint64_t row,
                                uint64_t count) {
  using T = typename R::Element;
  using Value = typename R::Value;
  if (reduction.out_rows != nullptr) row = reduction.out_rows[row];
  if (row == UINT32_MAX) return;
  const uint64_t at = row * reduction.out_step + strip.first;
  T* const out = static_cast<T*>(reduction.out) + at;
  if (count == 0) {
    if (reduction.prior != Prior::kNone) return;
    const T nothing{reduction.reduce == Reduce::kMul ? Value{1} : Value{0}};
    strip.Write(out, [&](uint32_t /*c*/) { return nothing; });
  } else if (reduction.reduce == Reduce::kMean) {
    count += reduction.prior == Prior::kIncluded ? 1 : 0;
    strip.Write(out, [&](uint32_t c) { return T{MeanOf(R::ValueOf(strip.states[c]), count)}; });
  } else {
    strip.Write(out, [&](uint32_t c) { return T{R::ValueOf(strip.states[c])}; });
  }
  if constexpr (R::kArg) {
    for (uint32_t c = 0; c < strip.size(); ++c) {
      reduction.args[at + c] =
          count == 0 ? reduction.arg_size
                     : strip.states[c].item / reduction.arg_period % reduction.arg_size;
    }
  }
}

// Every later piece is reduced before any row is.
enum class Stage { kLaterPieces, kRows };

// Reduces one strip of one unit, which is a slot or a row.
template <typename R, typename Strip>
HOPWAVE_HOST_DEVICE void ReduceStrip(const Reduction& reduction, Stage stage, uint64_t unit,
                                     Strip& strip) {
  const Segments& segments = reduction.segments;
  const uint64_t width = reduction.width;
  const bool piece = stage == Stage::kLaterPieces;
  Entries entries = piece ? LaterPiece(segments, unit)
                          : Entries{segments.offsets[unit], segments.offsets[unit + 1]};
  const uint64_t count = entries.end - entries.begin;
  if (piece && count == 0) return;

  Clear<R>(strip);
  if (!piece && reduction.prior == Prior::kIncluded) {
    const auto* const prior = static_cast<const typename R::Element*>(reduction.out) +
                              unit * reduction.out_step + strip.first;
    for (uint32_t c = 0; c < strip.size(); ++c) {
      strip.states[c] = R::Of(static_cast<typename R::Value>(prior[c]), 0);
    }
  }
  if (count > 0) {
    if (reduction.reduce == Reduce::kAssign) entries.begin = entries.end - 1;
    const uint64_t later_pieces = (entries.end - entries.begin - 1) / kPieceEntries;
    if (later_pieces > 0) entries.end = entries.begin + kPieceEntries;
    strip.Add(reduction, entries);
    MergeSaved<R>(strip, reduction.pieces, segments.SlotAt(entries.end) * width + strip.first,
                  later_pieces, width);
  }

  piece ? Save<R>(strip, reduction.pieces, unit * width + strip.first)
        : Finish<R>(reduction, strip, unit, count);
}

// The one weight of an entry's whole row, if is_weighted().
template <typename T>
struct RowWeights {
  const Reduction& reduction;

  HOPWAVE_HOST_DEVICE bool is_weighted() const {
    return reduction.segments.weights != nullptr || reduction.weights.data != nullptr;
  }

  HOPWAVE_HOST_DEVICE Widened<T> Of(uint64_t entry, uint32_t item) const {
    const Segments& segments = reduction.segments;
    if (segments.weights != nullptr) {
      return static_cast<Widened<T>>(segments.weights[entry - segments.begin]);
    }
    const Operand& weights = reduction.weights;
    return static_cast<Widened<T>>(static_cast<const T*>(weights.data)[item * weights.step]);
  }
};

// One value of a reduction whose operands have `columns`.
template <typename T>
HOPWAVE_HOST_DEVICE Widened<T> ProductAt(const Reduction& reduction, uint32_t item,
                                         uint32_t column) {
  const auto read = [&](const Operand& operand) {
    const uint32_t row = operand.rows != nullptr ? operand.rows[item] : item;
    const uint64_t at = row * operand.step + operand.columns[column];
    return static_cast<Widened<T>>(static_cast<const T*>(operand.data)[at]);
  };
  return Times(read(reduction.values), read(reduction.weights));
}

}  // namespace hopwave
