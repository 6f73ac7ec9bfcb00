// ArcKernels on a team of threads.

#include "base/thread_team.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "kernels/walk/arc_kernels.h"

namespace hopwave::cpu {
namespace {

HOPWAVE_HOT void SieveRows(const ArcSieve& sieve, IndexRange rows) {
  for (auto row = static_cast<uint32_t>(rows.begin); row < rows.end; ++row) {
    AnyRun(sieve.side, sieve.side.ArcsOf(row), [&](const ArcArrays& arrays, ArcRange arcs) {
      for (uint64_t first = arcs.begin; first < arcs.end; first += kWordBits) {
        const auto count = static_cast<uint32_t>(std::min<uint64_t>(arcs.end - first, kWordBits));
        ForEachBit(sieve.filter.Followed(arrays, first, count),
                   [&](uint32_t i) { sieve.Keep<Atomics>(row, arrays.neighbors[first + i]); });
      }
      return false;
    });
  }
}

// A word of searches takes its steps together, and each fetches what its next will read.
void SearchInStep(const ArcSearch& search, uint64_t first, uint32_t count) {
  constexpr uint32_t kMostRecordLines = 32;
  const Adjacency& side = search.side;
  const auto row_of = [&](uint32_t i) { return search.questions[first + i].vertex - search.base; };
  for (uint32_t i = 0; i < count; ++i) {
    Prefetch(side.offsets + row_of(i));
    if (side.changes) Prefetch(side.changes.overlay->latest + row_of(i));
  }
  for (uint32_t i = 0; side.changes && i < count; ++i) {
    const RowState state{LoadPublished(side.changes.overlay->latest[row_of(i)])};
    Prefetch(side.changes.overlay->records + state.record());
  }
  std::array<ArcBisection, kWordBits> lanes;
  for (uint32_t i = 0; i < count; ++i) {
    lanes[i] = ArcBisection(side.ArcsOf(row_of(i)));
    const RowArcs& row = lanes[i].row();
    const uint32_t step =
        std::max<uint32_t>(row.runs() / kMostRecordLines, kCacheLine / sizeof(Word));
    for (uint32_t run = step / 2; run < row.runs(); run += step) Prefetch(row.stretches + run);
  }

  std::array<uint64_t, kWordBits> probes;
  const auto fetch_next = [&](uint32_t i) {
    if (lanes[i].done()) return false;
    uint64_t index = probes[i] = lanes[i].probe();
    const ArcArrays arrays = side.Locate(index);
    Prefetch(arrays.neighbors + index);
    if (arrays.types != nullptr) Prefetch(arrays.types + index);
    return true;
  };
  for (Word open = BitsWhere(count, fetch_next); open != 0;) {
    ForEachBit(open, [&](uint32_t i) {
      lanes[i].Take(search.KeyAt(probes[i]) < search.LeastKeyOf(first + i));
      if (!fetch_next(i)) open &= ~BitOf(i);
    });
  }
  for (uint32_t i = 0; i < count; ++i) search.Finish(first + i, lanes[i].row(), lanes[i].count());
}

class CpuArcs final : public ArcKernels {
 public:
  explicit CpuArcs(ThreadTeam& team) : team_(team) {}

  void Fill(const SlotWork& work, uint64_t slots) override {
    std::visit([&](const auto& one) { FillEach(one, slots); }, work);
  }

  void Keep(const ArcSieve& sieve) override {
    team_.ForEachRange(sieve.rows, kWordBits,
                       [&](int /*member*/, IndexRange rows) { SieveRows(sieve, rows); });
  }

 private:
  void FillEach(const ArcSearch& search, uint64_t slots) {
    constexpr size_t kSearchesPerTask = 512;
    team_.ForEachRange(slots, kSearchesPerTask, [&](int /*member*/, IndexRange some) {
      search.FillOnHost(some.begin, some.end);
    });
  }

  void FillEach(auto work, uint64_t slots) {
    constexpr size_t kSlotsPerTask = size_t{1} << 13;
    team_.ForEachIndex(slots, kSlotsPerTask, [work](uint64_t slot) { work.Fill(slot); });
  }

  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

[[gnu::flatten]] void hopwave::ArcSearch::FillOnHost(uint64_t begin, uint64_t end) const {
  for (; begin < end; begin += kWordBits) {
    cpu::SearchInStep(*this, begin,
                      static_cast<uint32_t>(std::min<uint64_t>(end - begin, kWordBits)));
  }
}

std::unique_ptr<hopwave::ArcKernels> hopwave::ArcKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuArcs>(threads.team);
}
