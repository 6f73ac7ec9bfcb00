#include "kernels/cpu/push.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/prefetch.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/frontier_rows.h"

namespace hopwave::cpu {
namespace {

constexpr uint64_t kTinyEdges = 384;
constexpr uint32_t kShortRow = 8;
static_assert(kShortRow <= kNeighborPadding);

// What a level of up to this many edges finds is still in the cache when the next expands it.
constexpr uint64_t kCachedEdges = 1 << 15;

// Lays this member's share of the frontier's edges out on its desk, and calls flush(count) for
// each full batch. Returns the size of the last one, which stays there.
template <bool kParents, typename Flush>
uint32_t ForEachBatch(const SearchView& search, Frontier frontier, const Crew& crew, Flush flush) {
  Desk& desk = crew.desk();
  uint32_t count = 0;
  ForEachRow(search, frontier, crew, crew.size, [&](Vertex from, std::span<const Vertex> row) {
    // Copying a fixed length and keeping part of it spares a mispredicted loop for each vertex.
    for (size_t done = 0; done < row.size(); done += kShortRow) {
      std::memcpy(&desk.vertices[count], &row[done], kShortRow * sizeof(Vertex));
      if constexpr (kParents) std::fill_n(&desk.parents[count], kShortRow, from);
      count += static_cast<uint32_t>(std::min<size_t>(row.size() - done, kShortRow));
      if (count >= kBatch) flush(std::exchange(count, 0));
    }
  });
  return count;
}

// Keeps the desk's entries whose vertex passes `test`, and returns how many those are.
template <bool kParents, typename Test>
uint32_t Keep(Desk& desk, uint32_t count, Test test) {
  uint32_t kept = 0;
  ForEachPassing(
      count, [&](uint32_t i) { return test(desk.vertices[i]); },
      [&](uint32_t i) {
        if constexpr (kParents) desk.parents[kept] = desk.parents[i];
        desk.vertices[kept++] = desk.vertices[i];
      });
  return kept;
}

template <bool kParents>
uint32_t KeepUnset(Desk& desk, uint32_t count, Word* bits) {
  return Keep<kParents>(desk, count, [bits](Vertex vertex) {
    return (Atomics::Load(bits[vertex / kWordBits]) & BitOf(vertex)) == 0;
  });
}

// Sets the entries' bits, and keeps the entries for which this member was the first to do so.
template <bool kParents>
uint32_t Claim(const Crew& crew, uint32_t count, Word* bits) {
  Desk& desk = crew.desk();
  if (crew.alone()) {
    return Keep<kParents>(desk, count, [bits](Vertex vertex) {
      Word& word = bits[vertex / kWordBits];
      return (std::exchange(word, word | BitOf(vertex)) & BitOf(vertex)) == 0;
    });
  }
  return Keep<kParents>(desk, KeepUnset<kParents>(desk, count, bits), [bits](Vertex vertex) {
    const Word bit = BitOf(vertex);
    return (Atomics::FetchOr(bits[vertex / kWordBits], bit) & bit) == 0;
  });
}

// Returns the degree sum of `vertices`, and has their rows on their way for the next level.
uint64_t MeasureAndFetch(const Adjacency edges, std::span<const Vertex> vertices, Vertex base) {
  // A load that misses holds up all that follows it, and a prefetch does not.
  for (const Vertex vertex : vertices) Prefetch(edges.offsets + (vertex - base));
  uint64_t sum = 0;
  for (const Vertex vertex : vertices) {
    sum += edges.Degree(vertex - base);
    const Vertex* const row = edges.neighbors + edges.offsets[vertex - base];
    Prefetch(row);
    Prefetch(row + kShortRow - 1);
  }
  return sum;
}

uint64_t Measure(const Adjacency edges, std::span<const Vertex> vertices, Vertex base) {
  uint64_t sum = 0;
  for (const Vertex vertex : vertices) {
    const uint32_t degree = edges.degrees[vertex - base];
    sum += degree < kLongRow ? degree : edges.Degree(vertex - base);
  }
  return sum;
}

// Copies the desk's first `count` vertices to the queue, and adds up their degrees.
template <bool kParents>
void Enqueue(const SearchView& search, Frontier frontier, const Desk& desk, uint32_t count,
             uint32_t at, Tally& tally) {
  std::copy_n(desk.vertices.data(), count, search.queue + at);
  if constexpr (kParents) std::copy_n(desk.parents.data(), count, search.parents + at);

  const std::span vertices(desk.vertices.data(), count);
  const bool fetch = search.rows >= kSmallShard && frontier.edges <= kCachedEdges;
  uint64_t edges = 0;
  for (const Adjacency& side : std::span(search.forward.side, search.forward.sides)) {
    edges +=
        fetch ? MeasureAndFetch(side, vertices, search.base) : Measure(side, vertices, search.base);
  }
  Atomics::FetchAdd(tally.edges, edges - CutOffEdges(search, vertices));
}

// Returns how many of the desk's vertices were new.
template <bool kParents>
uint32_t Visit(const SearchView& search, Frontier frontier, const Crew& crew, uint32_t count,
               Tally& tally) {
  count = Claim<kParents>(crew, count, search.visited);
  if (count > 0) {
    Enqueue<kParents>(search, frontier, crew.desk(), count, Reserve(frontier, tally, count), tally);
  }
  return count;
}

// The members' last batches are queued in the members' order. A narrow level has no others, so each
// member then expands much what it found, whose rows are in its own cache.
template <bool kParents>
void PushWith(const SearchView& search, Frontier frontier, const Crew& crew, Tally& tally) {
  uint32_t queued = 0;
  const uint32_t rest = ForEachBatch<kParents>(search, frontier, crew, [&](uint32_t count) {
    queued += Visit<kParents>(search, frontier, crew, count, tally);
  });
  const uint32_t waiting = Claim<kParents>(crew, rest, search.visited);
  crew.desk().finds = {queued, waiting};
  crew.Meet();

  uint32_t at = frontier.end;
  for (uint32_t member = 0; member < crew.size; ++member) {
    const Finds finds = crew.desks[member].finds;
    at += finds.queued + (member < crew.member ? finds.waiting : 0);
  }
  Enqueue<kParents>(search, frontier, crew.desk(), waiting, at, tally);
  Atomics::FetchAdd(tally.vertices, waiting);
}

// Every neighbour is written to the queue, and stays there if it is new.
template <bool kParents>
void PushTinyWith(const SearchView& search, Frontier frontier, Tally& tally) {
  const Adjacency edges = search.forward.side[0];
  Vertex* const queue = search.queue;
  Vertex* const parents = search.parents;
  Word* const visited = search.visited;
  uint32_t end = frontier.end;
  for (const Vertex from : std::span(queue + frontier.begin, frontier.size())) {
    for (const Vertex to : std::span(edges.neighbors + edges.offsets[from], edges.Degree(from))) {
      queue[end] = to;
      if constexpr (kParents) parents[end] = from;
      end += TestBit(visited, to) ? 0 : 1;
      SetBit(visited, to);
    }
  }
  tally.vertices = end - frontier.end;
  tally.edges = MeasureAndFetch(edges, {queue + frontier.end, queue + end}, 0);
}

}  // namespace

bool IsTiny(const SearchView& search, Frontier frontier) {
  return frontier.edges <= kTinyEdges && frontier.end + frontier.edges <= search.rows &&
         search.forward.sides == 1 && !search.filters_edges();
}

HOPWAVE_HOT void PushTiny(const SearchView& search, Frontier frontier, Tally& tally) {
  if (search.parents != nullptr) {
    PushTinyWith<true>(search, frontier, tally);
  } else {
    PushTinyWith<false>(search, frontier, tally);
  }
}

HOPWAVE_HOT void Push(const SearchView& search, Frontier frontier, const Crew& crew, Tally& tally) {
  if (search.parents != nullptr) {
    PushWith<true>(search, frontier, crew, tally);
  } else {
    PushWith<false>(search, frontier, crew, tally);
  }
}

HOPWAVE_HOT void Post(const SearchView& search, Frontier frontier, const Crew& crew,
                      Packets outbox) {
  Desk& desk = crew.desk();
  const auto post = [&](uint32_t count) {
    count = Claim<true>(crew, KeepUnset<true>(desk, count, search.visited), search.next);
    for (uint32_t i = 0; i < count; ++i) {
      const Vertex vertex = desk.vertices[i];
      outbox.Enclose<Atomics>(vertex / search.rows, Packets::Entry(vertex, desk.parents[i]));
    }
  };
  post(ForEachBatch<true>(search, frontier, crew, post));
}

HOPWAVE_HOT void Accept(const SearchView& search, Frontier frontier, const Crew& crew,
                        std::span<const Word> entries, Tally& tally) {
  Desk& desk = crew.desk();
  for (size_t done = 0; done < entries.size(); done += kBatch) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(entries.size() - done, kBatch));
    for (uint32_t i = 0; i < count; ++i) {
      desk.vertices[i] = Packets::VertexOf(entries[done + i]);
      desk.parents[i] = Packets::ParentOf(entries[done + i]);
    }
    if (search.parents != nullptr) {
      Visit<true>(search, frontier, crew, count, tally);
    } else {
      Visit<false>(search, frontier, crew, count, tally);
    }
  }
}

}  // namespace hopwave::cpu
