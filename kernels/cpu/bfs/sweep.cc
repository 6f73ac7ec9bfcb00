#include "kernels/cpu/bfs/steps.h"

#include <bit>

namespace hopwave::cpu {
namespace {

// Queues the `found` vertices, and writes the block's words of `next`.
template <typename Steps, bool kParents>
void Publish(const SearchView& search, Frontier frontier, IndexRange block, const BlockBits& found,
             const ThreadBuffers& buffers, LevelReport& report) {
  const size_t first_word = search.first_word() + block.begin;
  uint32_t count = 0;
  Word live = 0;
  for (uint32_t word = 0; word < block.size(); ++word) {
    search.next[first_word + word] = search.visited[first_word + word] | found[word];
    count += std::popcount(found[word]);
    live |= Word{found[word] != 0} << word;
  }
  if (count == 0) return;

  size_t at = Reserve(frontier, report, count);
  uint64_t edges = 0;
  ForEachBit(live, [&](uint32_t word) {
    const auto first_row = static_cast<uint32_t>((block.begin + word) * kWordBits);
    Steps::List(found[word], search.base + first_row, search.queue + at);
    if constexpr (kParents) {
      Steps::Pack(found[word], &buffers.parents[word * kWordBits], search.parents + at);
    }
    at += std::popcount(found[word]);
    edges += DegreeSum<Steps>(search.forward, first_row, found[word]);
  });
  Atomics::FetchAdd(report.edges, edges - CutOffEdges(search, {search.queue + at - count, count}));
}

}  // namespace

void SweepBlock(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
                ThreadBuffers& buffers, LevelReport& report) {
  const size_t first_word = search.first_word() + block.begin;
  BlockBits rows{};
  for (uint32_t word = 0; word < block.size(); ++word) {
    rows[word] = ~search.visited[first_word + word];
    if (sweep == Sweep::kCommit) rows[word] &= search.next[first_word + word];
  }

  // What a commit wants is known to have a visited neighbour, which matters only as a parent.
  if (search.parents != nullptr) {
    rows = FindSenders<true>(search, block, rows, buffers);
  } else if (sweep == Sweep::kPull) {
    rows = FindSenders<false>(search, block, rows, buffers);
  }
  WithSteps([&]<typename Steps>(Steps /*steps*/) {
    search.parents != nullptr
        ? Publish<Steps, true>(search, frontier, block, rows, buffers, report)
        : Publish<Steps, false>(search, frontier, block, rows, buffers, report);
  });
}

}  // namespace hopwave::cpu
