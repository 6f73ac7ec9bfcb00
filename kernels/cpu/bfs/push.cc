#include "kernels/cpu/bfs/steps.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/prefetch.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/walk/push.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kShortRow = 8;
static_assert(kShortRow <= kNeighborPadding);

// So many of a loop's loads are under way together without any help.
constexpr uint32_t kLoadsAtOnce = 4;

// Lays this member's share of the frontier's edges out in its buffer, and calls flush(count)
// whenever that is full. Returns how many are left there.
template <bool kParents, typename View, typename Flush>
uint32_t ForEachFullBuffer(const View& search, Frontier frontier, const ThreadGroup& group,
                           Flush flush) {
  ThreadBuffers& buffers = group.buffers();
  uint32_t count = 0;
  ForEachRow(search, frontier, group, group.size, [&](Vertex from, std::span<const Vertex> row) {
    // Copying a fixed length and keeping part of it spares a mispredicted loop for each vertex.
    for (size_t done = 0; done < row.size(); done += kShortRow) {
      std::memcpy(&buffers.vertices[count], &row[done], kShortRow * sizeof(Vertex));
      if constexpr (kParents) std::fill_n(&buffers.parents[count], kShortRow, from);
      count += static_cast<uint32_t>(std::min<size_t>(row.size() - done, kShortRow));
      if (count >= kBufferEntries) flush(std::exchange(count, 0));
    }
  });
  return count;
}

// Keeps the buffer's entries whose vertex passes `test`, and returns how many those are.
template <bool kParents, typename Test>
uint32_t Keep(ThreadBuffers& buffers, uint32_t count, Test test) {
  uint32_t kept = 0;
  ForEachPassing(
      count, [&](uint32_t i) { return test(buffers.vertices[i]); },
      [&](uint32_t i) {
        if constexpr (kParents) buffers.parents[kept] = buffers.parents[i];
        buffers.vertices[kept++] = buffers.vertices[i];
      });
  return kept;
}

template <bool kParents>
uint32_t KeepUnset(ThreadBuffers& buffers, uint32_t count, Word* bits) {
  return Keep<kParents>(buffers, count, [bits](Vertex vertex) {
    return (Atomics::Load(bits[vertex / kWordBits]) & BitOf(vertex)) == 0;
  });
}

// Sets the entries' bits, and keeps the entries for which this member was the first to do so.
template <bool kParents>
uint32_t Claim(const ThreadGroup& group, uint32_t count, Word* bits) {
  ThreadBuffers& buffers = group.buffers();
  if (group.alone()) {
    return Keep<kParents>(buffers, count, [bits](Vertex vertex) {
      Word& word = bits[vertex / kWordBits];
      return (std::exchange(word, word | BitOf(vertex)) & BitOf(vertex)) == 0;
    });
  }
  return Keep<kParents>(buffers, KeepUnset<kParents>(buffers, count, bits), [bits](Vertex vertex) {
    const Word bit = BitOf(vertex);
    return (Atomics::FetchOr(bits[vertex / kWordBits], bit) & bit) == 0;
  });
}

// Returns the degree sum of `vertices`, and has their rows on their way for the next level.
// Calls keep(i, row as it was built) for each.
template <bool kChanged, typename Rows, typename KeepRow>
uint64_t MeasureAndFetch(const Rows& rows, std::span<const Vertex> vertices, KeepRow keep) {
  // A load that misses holds up all that follows it, and a prefetch does not.
  for (const Vertex vertex : vertices.subspan(std::min<size_t>(vertices.size(), kLoadsAtOnce))) {
    Prefetch(rows[vertex].edges.offsets + rows[vertex].index);
  }
  uint64_t sum = 0;
  for (size_t i = 0; i < vertices.size(); ++i) {
    const VertexRow row = rows[vertices[i]];
    const ArcRange built = row.edges.AsBuilt(row.index);
    const std::span neighbors(row.edges.neighbors + built.begin, built.size());
    sum += kChanged ? row.degree() : built.size();
    Prefetch(neighbors.data());
    PrefetchAt(neighbors.data(), kShortRow - 1);
    keep(i, neighbors);
  }
  return sum;
}

template <bool kChanged, typename Rows>
uint64_t Measure(const Rows& rows, std::span<const Vertex> vertices) {
  uint64_t sum = 0;
  for (const Vertex vertex : vertices) {
    const VertexRow row = rows[vertex];
    const uint32_t degree = row.edges.degrees[row.index];
    const bool known = degree < kLongRow && !(kChanged && row.edges.changes.StateOf(row.index));
    sum += known ? degree : row.degree();
  }
  return sum;
}

// Copies the buffer's first `count` vertices to the queue, and adds up their degrees.
template <bool kParents, typename View>
void Enqueue(const View& search, Frontier frontier, const ThreadBuffers& buffers, uint32_t count,
             uint32_t at, LevelReport& report) {
  std::copy_n(buffers.vertices.data(), count, search.queue + at);
  if constexpr (kParents) std::copy_n(buffers.parents.data(), count, search.parents + at);

  const std::span vertices(buffers.vertices.data(), count);
  const bool fetch = search.rows >= kSmallShard && frontier.edges <= kCachedEdges;
  uint64_t edges = 0;
  for (uint32_t side = 0; side < search.forward.sides; ++side) {
    const auto rows = search.RowsOf(side);
    const auto measure = [&]<bool kChanged>(std::bool_constant<kChanged> /*changed*/) {
      return fetch ? MeasureAndFetch<kChanged>(rows, vertices, [](size_t, auto) {})
                   : Measure<kChanged>(rows, vertices);
    };
    edges += search.forward.changed ? measure(std::true_type()) : measure(std::false_type());
  }
  Atomics::FetchAdd(report.edges, edges - CutOffEdges(search, vertices));
}

// Returns how many of the buffer's vertices were new.
template <bool kParents, typename View>
uint32_t Visit(const View& search, Frontier frontier, const ThreadGroup& group, uint32_t count,
               LevelReport& report) {
  count = Claim<kParents>(group, count, search.visited);
  if (count > 0) {
    Enqueue<kParents>(search, frontier, group.buffers(), count, Reserve(frontier, report, count),
                      report);
  }
  return count;
}

template <typename View>
void SeedWith(const View& search, Frontier frontier, ThreadBuffers& buffers,
              std::span<const Vertex> vertices, LevelReport& report) {
  for (size_t done = 0; done < vertices.size(); done += kBufferEntries) {
    auto count = static_cast<uint32_t>(std::min<size_t>(vertices.size() - done, kBufferEntries));
    std::copy_n(&vertices[done], count, buffers.vertices.begin());
    count = Keep<false>(buffers, count, [&](Vertex vertex) { return search.Owns(vertex); });
    for (const Vertex vertex : std::span(buffers.vertices).first(count))
      SetBit(search.visited, vertex);
    const uint32_t at = Reserve(frontier, report, count);
    Enqueue<false>(search, frontier, buffers, count, at, report);
    if (search.parents != nullptr) std::copy_n(buffers.vertices.data(), count, search.parents + at);
  }
  NoteTarget(search, search.visited, report);
}

// What is left in the members' buffers is queued in the members' order. A narrow level has nothing
// else, so each member then expands much what it found, whose rows are in its own cache.
template <bool kParents, typename View>
HOPWAVE_HOT void PushWith(const View& search, Frontier frontier, const ThreadGroup& group,
                          LevelReport& report) {
  uint32_t queued = 0;
  const uint32_t rest = ForEachFullBuffer<kParents>(search, frontier, group, [&](uint32_t count) {
    queued += Visit<kParents>(search, frontier, group, count, report);
  });
  const uint32_t waiting = Claim<kParents>(group, rest, search.visited);
  group.buffers().finds = {queued, waiting};
  group.Meet();

  uint32_t at = frontier.end;
  for (uint32_t member = 0; member < group.size; ++member) {
    const Finds finds = group.all_buffers[member].finds;
    at += finds.queued + (member < group.member ? finds.waiting : 0);
  }
  Enqueue<kParents>(search, frontier, group.buffers(), waiting, at, report);
  Atomics::FetchAdd(report.vertices, waiting);
}

// Every neighbour is written to the queue, and stays there if it is new.
template <bool kParents, typename View>
void PushTinyWith(const View& search, Frontier frontier, TinyRows& known, LevelReport& report) {
  Vertex* const queue = search.queue;
  Vertex* const parents = search.parents;
  Word* const visited = search.visited;
  const auto locate = [&](uint32_t begin, uint32_t end) {
    known.begin = begin;
    return MeasureAndFetch<false>(
        search.RowsOf(0), {queue + begin, queue + end},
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
  report.vertices = end - frontier.end;
  report.edges = locate(frontier.end, end);
}

}  // namespace

HOPWAVE_HOT void Seed(const SearchView& search, Frontier frontier, ThreadBuffers& buffers,
                      std::span<const Vertex> vertices, LevelReport& report) {
  SeedWith(search, frontier, buffers, vertices, report);
}

HOPWAVE_HOT void Seed(const PeerView& search, Frontier frontier, ThreadBuffers& buffers,
                      std::span<const Vertex> vertices, LevelReport& report) {
  SeedWith(search, frontier, buffers, vertices, report);
}

HOPWAVE_HOT void PushTiny(const SearchView& search, Frontier frontier, TinyRows& known,
                          LevelReport& report) {
  search.parents != nullptr ? PushTinyWith<true>(search, frontier, known, report)
                            : PushTinyWith<false>(search, frontier, known, report);
}

HOPWAVE_HOT void PushTiny(const PeerView& search, Frontier frontier, TinyRows& known,
                          LevelReport& report) {
  search.parents != nullptr ? PushTinyWith<true>(search, frontier, known, report)
                            : PushTinyWith<false>(search, frontier, known, report);
}

void Push(const SearchView& search, Frontier frontier, const ThreadGroup& group,
          LevelReport& report) {
  search.parents != nullptr ? PushWith<true>(search, frontier, group, report)
                            : PushWith<false>(search, frontier, group, report);
}

void Push(const PeerView& search, Frontier frontier, const ThreadGroup& group,
          LevelReport& report) {
  search.parents != nullptr ? PushWith<true>(search, frontier, group, report)
                            : PushWith<false>(search, frontier, group, report);
}

HOPWAVE_HOT void Post(const SearchView& search, Frontier frontier, const ThreadGroup& group,
                      Packets outbox) {
  ThreadBuffers& buffers = group.buffers();
  const auto post = [&](uint32_t count) {
    count = Claim<true>(group, KeepUnset<true>(buffers, count, search.visited), search.next);
    for (uint32_t i = 0; i < count; ++i) {
      const Vertex vertex = buffers.vertices[i];
      outbox.Enclose<Atomics>(vertex / search.rows, Packets::Entry(vertex, buffers.parents[i]));
    }
  };
  post(ForEachFullBuffer<true>(search, frontier, group, post));
}

HOPWAVE_HOT void Accept(const SearchView& search, Frontier frontier, const ThreadGroup& group,
                        std::span<const Word> entries, LevelReport& report) {
  ThreadBuffers& buffers = group.buffers();
  for (size_t done = 0; done < entries.size(); done += kBufferEntries) {
    const auto count =
        static_cast<uint32_t>(std::min<size_t>(entries.size() - done, kBufferEntries));
    for (uint32_t i = 0; i < count; ++i) {
      buffers.vertices[i] = Packets::VertexOf(entries[done + i]);
      buffers.parents[i] = Packets::ParentOf(entries[done + i]);
    }
    if (search.parents != nullptr) {
      Visit<true>(search, frontier, group, count, report);
    } else {
      Visit<false>(search, frontier, group, count, report);
    }
  }
}

}  // namespace hopwave::cpu
