// The kernels that list arcs with their values, or find some, and the steps that every back end
// shares.
#pragma once

#include <memory>
#include <variant>

#include "graph/edge.h"
#include "kernels/kernels.h"
#include "kernels/walk/arcs.h"
#include "kernels/walk/ownership.h"

namespace hopwave {

inline constexpr uint32_t kNoColumn = UINT32_MAX;

struct ListedArc {
  Cell value;      // Of the column that was asked for, if one was.
  uint64_t index;  // Among its rank's arcs on its side, as RowArcs gives it.
  Vertex to;
  uint32_t type;
};

template <typename Filter>
HOPWAVE_HOST_DEVICE ListedArc ListArc(const Adjacency& side, uint64_t index, const Filter& filter,
                                      uint32_t column) {
  uint64_t arc = index;
  const ArcArrays arrays = side.Locate(arc);
  return {column == kNoColumn ? 0 : arrays.columns[column][arc], index, Cross(arrays, arc, filter),
          arrays.TypeOf(arc)};
}

// The arcs of rows[i], from number firsts[i] or else 0, go to the slots from starts[i] on. One that
// the filter stops leads to kNoVertex.
struct ArcListing {
  Adjacency side;
  EdgeFilter filter;
  uint32_t column;
  uint32_t count;  // Of the rows.
  const uint32_t* rows;
  const uint64_t* firsts;
  const uint64_t* starts;
  ListedArc* out;

  // Work is shared out by slots, so a hub is no longer than any other row.
  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const {
    uint32_t i = 0;
    for (uint32_t span = count; span > 1; span -= span / 2) {
      if (starts[i + span / 2] <= slot) i += span / 2;
    }
    const uint64_t number = (firsts != nullptr ? firsts[i] : 0) + (slot - starts[i]);
    out[slot] = ListArc(side, side.ArcsOf(rows[i]).IndexOf(number), filter, column);
  }
};

// The cells of the arcs at some indexes.
struct CellLookup {
  Adjacency side;
  uint32_t column;
  const uint64_t* indexes;
  Cell* out;

  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const {
    uint64_t arc = indexes[slot];
    const ArcArrays arrays = side.Locate(arc);
    out[slot] = arrays.columns[column][arc];
  }
};

// Asks for a row's arcs to one neighbour, of some types.
struct ArcQuestion {
  Vertex vertex;
  Place neighbor;
  EdgeType least_type;
  EdgeType greatest_type;
};

struct FoundArcs {
  ArcRange numbers;  // If there are none, where they would be.
  uint64_t degree;
};

// Counts a row's arcs that come before some key: first among its runs, and then inside one. It is
// asked a step at a time, so that several can wait for memory together.
class ArcBisection {
 public:
  ArcBisection() = default;
  HOPWAVE_HOST_DEVICE explicit ArcBisection(const RowArcs& row) : row_(row), runs_(row.runs()) {
    if (runs_ == 1) left_ = row.Run(0);
  }

  HOPWAVE_HOST_DEVICE const RowArcs& row() const { return row_; }
  HOPWAVE_HOST_DEVICE bool done() const { return runs_ <= 1 && left_.size() == 0; }
  // The index of the arc to compare next.
  HOPWAVE_HOST_DEVICE uint64_t probe() const {
    return runs_ > 1 ? row_.Run(run_ + runs_ / 2).begin : left_.begin + left_.size() / 2;
  }
  HOPWAVE_HOST_DEVICE void Take(bool is_before) {
    if (runs_ > 1) {
      run_ += is_before ? runs_ / 2 : 0;
      runs_ -= runs_ / 2;
      if (runs_ == 1) left_ = row_.Run(run_);
      return;
    }
    const uint64_t middle = probe();
    left_ = {is_before ? middle + 1 : left_.begin, is_before ? left_.end : middle};
  }
  HOPWAVE_HOST_DEVICE uint64_t count() const {
    return runs_ == 0 ? 0 : row_.StartOf(run_) + (left_.begin - row_.Run(run_).begin);
  }

 private:
  RowArcs row_{};
  uint32_t run_ = 0;
  uint32_t runs_ = 0;
  ArcRange left_{};
};

// Rows are in the order of place and type, so a hub costs only a binary search.
struct ArcSearch {
  Adjacency side;
  Ownership ownership;
  Vertex base;
  const ArcQuestion* questions;
  FoundArcs* out;

  HOPWAVE_HOST_DEVICE static uint64_t KeyOf(Place neighbor, EdgeType type) {
    return uint64_t{static_cast<uint32_t>(neighbor)} << 16 | type;
  }
  HOPWAVE_HOST_DEVICE uint64_t KeyAt(uint64_t index) const {
    const ArcArrays arrays = side.Locate(index);
    return KeyOf(ownership.PlaceOf(arrays.neighbors[index]), arrays.TypeOf(index));
  }
  HOPWAVE_HOST_DEVICE uint64_t LeastKeyOf(uint64_t slot) const {
    return KeyOf(questions[slot].neighbor, questions[slot].least_type);
  }

  HOPWAVE_HOST_DEVICE uint64_t CountBefore(const RowArcs& row, uint64_t key) const {
    ArcBisection search(row);
    while (!search.done()) search.Take(KeyAt(search.probe()) < key);
    return search.count();
  }

  // Once the arcs before them are counted.
  HOPWAVE_HOST_DEVICE void Finish(uint64_t slot, const RowArcs& row, uint64_t begin) const {
    const uint64_t past = KeyOf(questions[slot].neighbor, questions[slot].greatest_type) + 1;
    const bool any = begin < row.degree && KeyAt(row.IndexOf(begin)) < past;
    out[slot] = {{begin, any ? CountBefore(row, past) : begin}, row.degree};
  }

  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const {
    const RowArcs row = side.ArcsOf(questions[slot].vertex - base);
    Finish(slot, row, CountBefore(row, LeastKeyOf(slot)));
  }

  // The same for some slots, on a host thread, which overlaps their cache misses.
  void FillOnHost(uint64_t begin, uint64_t end) const;
};

// The ends of every arc that a filter allows, in any order. All are counted, and as many as there
// is room for are written.
struct ArcSieve {
  Adjacency side;
  EdgeFilter filter;
  Vertex base;
  uint32_t rows;
  uint64_t* count;
  uint64_t room;
  Edge* out;

  template <typename Atomics>
  HOPWAVE_HOST_DEVICE void Keep(uint32_t row, Vertex to) const {
    const uint64_t at = Atomics::FetchAdd(*count, 1);
    if (at < room) out[at] = {base + row, to};
  }
};

// Writes values[i] to to[indexes[i]].
template <typename T>
struct Stores {
  T* to;
  const uint64_t* indexes;
  const T* values;

  HOPWAVE_HOST_DEVICE void Fill(uint64_t slot) const { to[indexes[slot]] = values[slot]; }
};

// Work that is done for each of some slots, in any order.
using SlotWork = std::variant<ArcListing, CellLookup, ArcSearch, Stores<Word>, Stores<Label>>;

class ArcKernels {
 public:
  static std::unique_ptr<ArcKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<ArcKernels> Load(const gpu::LaunchTarget& target);
  virtual ~ArcKernels() = default;

  virtual void Fill(const SlotWork& work, uint64_t slots) = 0;
  virtual void Keep(const ArcSieve& sieve) = 0;
};

}  // namespace hopwave
