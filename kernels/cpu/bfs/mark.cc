#include "kernels/cpu/bfs/steps.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/walk/push.h"
#include "kernels/cpu/walk/word_steps.h"

namespace hopwave::cpu {
namespace {

// A small graph's bitset has so few words that each update would wait for the last. A byte needs
// only a store.
template <bool kGeneral>
HOPWAVE_HOT void MarkInBytes(const SearchView& search, Frontier frontier,
                             const ThreadGroup& group) {
  alignas(kCacheLine) std::array<uint8_t, kSmallShard> marks;
  std::fill_n(marks.begin(), search.words * kWordBits, 0);
  ForEachRowWith<kGeneral>(search, frontier, group, 1,
                           [&](Vertex /*from*/, std::span<const Vertex> row) {
#pragma GCC unroll 4
                             for (const Vertex vertex : row) marks[vertex] = 1;
                           });
  for (size_t word = 0; word < search.words; ++word) {
    search.next[word] |= PlainSteps::Above(&marks[word * kWordBits], 0);
  }
}

template <bool kGeneral>
HOPWAVE_HOT void MarkInBits(const SearchView& search, Frontier frontier, const ThreadGroup& group,
                            uint32_t markers) {
  const auto bitset_of = [&](uint32_t marker) {
    return marker == 0 ? search.next : search.scratch + size_t{marker - 1} * search.words;
  };
  Word* const own = group.member < markers ? bitset_of(group.member) : nullptr;
  ForEachRowWith<kGeneral>(search, frontier, group, markers,
                           [own](Vertex /*from*/, std::span<const Vertex> row) {
                             for (const Vertex vertex : row) SetBit(own, vertex);
                           });
  group.Meet();

  const IndexRange share = ShareOf(search.words, group.member, group.size);
  for (uint32_t marker = 1; marker < markers; ++marker) {
    Word* const marks = bitset_of(marker);
    for (size_t i = share.begin; i < share.end; ++i) search.next[i] |= std::exchange(marks[i], 0);
  }
}

}  // namespace

// Four functions, since the loops were left short of registers in one.
void Mark(const SearchView& search, Frontier frontier, const ThreadGroup& group, uint32_t markers) {
  const bool general = IsGeneral(search);
  if (group.alone() && search.words <= kSmallShard / kWordBits) {
    return (general ? MarkInBytes<true> : MarkInBytes<false>)(search, frontier, group);
  }
  (general ? MarkInBits<true> : MarkInBits<false>)(search, frontier, group, markers);
}

}  // namespace hopwave::cpu
