#include "kernels/cpu/push.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/prefetch.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/frontier_rows.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kShortRow = 8;
static_assert(kShortRow <= kNeighborPadding);

// So many of a loop's loads are under way together without any help.
constexpr uint32_t kLoadsAtOnce = 4;

// Lays this member's share of the frontier's edges out on its desk, and calls flush(count) for
// each full batch. Returns the size of the last one, which stays there.
template <bool kParents, typename View, typename Flush>
uint32_t ForEachBatch(const View& search, Frontier frontier, const Crew& crew, Flush flush) {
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
// Calls keep(i, row) for each.
template <typename Rows, typename KeepRow>
uint64_t MeasureAndFetch(const Rows& rows, std::span<const Vertex> vertices, KeepRow keep) {
  // A load that misses holds up all that follows it, and a prefetch does not.
  for (const Vertex vertex : vertices.subspan(std::min<size_t>(vertices.size(), kLoadsAtOnce))) {
    Prefetch(rows[vertex].edges.offsets + rows[vertex].index);
  }
  uint64_t sum = 0;
  for (size_t i = 0; i < vertices.size(); ++i) {
    const VertexRow row = rows[vertices[i]];
    const std::span neighbors(row.edges.neighbors + row.first_edge(), row.degree());
    sum += neighbors.size();
    Prefetch(neighbors.data());
    Prefetch(neighbors.data() + kShortRow - 1);
    keep(i, neighbors);
  }
  return sum;
}

template <typename Rows>
uint64_t Measure(const Rows& rows, std::span<const Vertex> vertices) {
  uint64_t sum = 0;
  for (const Vertex vertex : vertices) {
    const VertexRow row = rows[vertex];
    const uint32_t degree = row.edges.degrees[row.index];
    sum += degree < kLongRow ? degree : row.degree();
  }
  return sum;
}

// Copies the desk's first `count` vertices to the queue, and adds up their degrees.
template <bool kParents, typename View>
void Enqueue(const View& search, Frontier frontier, const Desk& desk, uint32_t count, uint32_t at,
             Tally& tally) {
  std::copy_n(desk.vertices.data(), count, search.queue + at);
  if constexpr (kParents) std::copy_n(desk.parents.data(), count, search.parents + at);

  const std::span vertices(desk.vertices.data(), count);
  const bool fetch = search.rows >= kSmallShard && frontier.edges <= kCachedEdges;
  uint64_t edges = 0;
  for (uint32_t side = 0; side < search.forward.sides; ++side) {
    const auto rows = search.RowsOf(side);
    edges += fetch ? MeasureAndFetch(rows, vertices, [](size_t, auto) {}) : Measure(rows, vertices);
  }
  Atomics::FetchAdd(tally.edges, edges - CutOffEdges(search, vertices));
}

// Returns how many of the desk's vertices were new.
template <bool kParents, typename View>
uint32_t Visit(const View& search, Frontier frontier, const Crew& crew, uint32_t count,
               Tally& tally) {
  count = Claim<kParents>(crew, count, search.visited);
  if (count > 0) {
    Enqueue<kParents>(search, frontier, crew.desk(), count, Reserve(frontier, tally, count), tally);
  }
  return count;
}

template <typename View>
void SeedWith(const View& search, Frontier frontier, Desk& desk, std::span<const Vertex> vertices,
              Tally& tally) {
  for (size_t done = 0; done < vertices.size(); done += kBatch) {
    auto count = static_cast<uint32_t>(std::min<size_t>(vertices.size() - done, kBatch));
    std::copy_n(&vertices[done], count, desk.vertices.begin());
    count = Keep<false>(desk, count, [&](Vertex vertex) { return search.Owns(vertex); });
    for (const Vertex vertex : std::span(desk.vertices).first(count))
      SetBit(search.visited, vertex);
    const uint32_t at = Reserve(frontier, tally, count);
    Enqueue<false>(search, frontier, desk, count, at, tally);
    if (search.parents != nullptr) std::copy_n(desk.vertices.data(), count, search.parents + at);
  }
  NoteTarget(search, search.visited, tally);
}

// The members' last batches are queued in the members' order. A narrow level has no others, so each
// member then expands much what it found, whose rows are in its own cache.
template <bool kParents, typename View>
void PushWith(const View& search, Frontier frontier, const Crew& crew, Tally& tally) {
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
template <bool kParents, typename View>
void PushTinyWith(const View& search, Frontier frontier, TinyRows& known, Tally& tally) {
  Vertex* const queue = search.queue;
  Vertex* const parents = search.parents;
  Word* const visited = search.visited;
  const auto locate = [&](uint32_t begin, uint32_t end) {
    known.begin = begin;
    return MeasureAndFetch(search.RowsOf(0), {queue + begin, queue + end},
                           [&](size_t i, std::span<const Vertex> row) { known.rows[i] = row; });
  };
  if (known.begin != frontier.begin) locate(frontier.begin, frontier.end);

  uint32_t end = frontier.end;
  for (uint32_t i = 0; i < frontier.size(); ++i) {
    const Vertex from = queue[frontier.begin + i];
    for (const Vertex to : known.rows[i]) {
      queue[end] = to;
      if constexpr (kParents) parents[end] = from;
      end += TestBit(visited, to) ? 0 : 1;
      SetBit(visited, to);
    }
  }
  tally.vertices = end - frontier.end;
  tally.edges = locate(frontier.end, end);
}

}  // namespace

HOPWAVE_HOT void Seed(const SearchView& search, Frontier frontier, Desk& desk,
                      std::span<const Vertex> vertices, Tally& tally) {
  SeedWith(search, frontier, desk, vertices, tally);
}

HOPWAVE_HOT void Seed(const PeerView& search, Frontier frontier, Desk& desk,
                      std::span<const Vertex> vertices, Tally& tally) {
  SeedWith(search, frontier, desk, vertices, tally);
}

HOPWAVE_HOT void PushTiny(const SearchView& search, Frontier frontier, TinyRows& known,
                          Tally& tally) {
  search.parents != nullptr ? PushTinyWith<true>(search, frontier, known, tally)
                            : PushTinyWith<false>(search, frontier, known, tally);
}

HOPWAVE_HOT void PushTiny(const PeerView& search, Frontier frontier, TinyRows& known,
                          Tally& tally) {
  search.parents != nullptr ? PushTinyWith<true>(search, frontier, known, tally)
                            : PushTinyWith<false>(search, frontier, known, tally);
}

HOPWAVE_HOT void Push(const SearchView& search, Frontier frontier, const Crew& crew, Tally& tally) {
  search.parents != nullptr ? PushWith<true>(search, frontier, crew, tally)
                            : PushWith<false>(search, frontier, crew, tally);
}

HOPWAVE_HOT void Push(const PeerView& search, Frontier frontier, const Crew& crew, Tally& tally) {
  search.parents != nullptr ? PushWith<true>(search, frontier, crew, tally)
                            : PushWith<false>(search, frontier, crew, tally);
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
