#include "sharding/numbering.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include "base/prefetch.h"
#include "base/thread_team.h"
#include "sharding/neighborhood_order.h"

namespace hopwave {
namespace {

// A vertex is a hub if it has this many times the mean degree.
constexpr uint64_t kHubFactor = 16;

// Road networks and flat meshes have at most this mean degree, even when they list each edge twice.
constexpr uint64_t kSparseDegree = 12;

// Counting sort takes the degrees below this. The few vertices above it are sorted by comparison.
constexpr uint64_t kCountedDegrees = 4096;

// Each thread that counts degrees needs a byte a vertex.
constexpr int kMostCounters = 8;
constexpr size_t kChunksPerMember = 4;

int TeamSizeFor(const EdgeList& edges, int threads) {
  return static_cast<int>(std::clamp<size_t>(edges.chunks.size(), 1, threads));
}

// Calls step(team, chunks) for runs of all `count` chunks. The team cannot fetch them itself, since
// that may raise.
template <typename Step>
void InSteps(size_t count, int members, Checkpoint checkpoint, Step step) {
  ThreadTeam team(members);
  const size_t stride = kChunksPerMember * members;
  for (size_t first = 0; first < count; first += stride) {
    checkpoint();
    step(team, IndexRange{first, std::min(first + stride, count)});
  }
}

// Calls read(member, chunk) for every chunk, on a team of that size.
template <typename Read>
void ForEachChunk(const Chunks<Edge>& chunks, int members, Checkpoint checkpoint, Read read) {
  InSteps(chunks.size(), members, checkpoint, [&](ThreadTeam& team, IndexRange run) {
    std::vector<ChunkView<Edge>> views;
    for (size_t i = run.begin; i < run.end; ++i) views.push_back(chunks[i]);
    team.ForEachRange(views.size(), 1,
                      [&](int member, IndexRange one) { read(member, views[one.begin]); });
  });
}

// Adds to the degrees by position. Each thread counts in bytes of its own, which mostly stay in the
// cache, and carries into the shared degree whenever one wraps around.
void CountDegrees(const EdgeList& edges, std::span<uint64_t> out, std::span<uint64_t> in,
                  Checkpoint checkpoint, int threads) {
  constexpr size_t kAhead = 32;
  const int members = TeamSizeFor(edges, std::min(threads, kMostCounters));
  const auto count = [&](std::span<uint64_t> degrees, auto... ends) {
    std::vector<Array<uint8_t>> bytes(members);
    for (Array<uint8_t>& own : bytes) own.assign(degrees.size(), 0);
    ForEachChunk(edges.chunks, members, checkpoint, [&](int member, std::span<const Edge> chunk) {
      uint8_t* const own = bytes[member].data();
      const auto add = [&](uint32_t position) {
        if (++own[position] == 0) std::atomic_ref(degrees[position]) += 256;
      };
      for (size_t i = 0; i < chunk.size(); ++i) {
        const Edge edge = chunk[i];
        (Prefetch<Use::kWrite>(own + chunk[std::min(i + kAhead, chunk.size() - 1)].*ends), ...);
        (add(edge.*ends), ...);
      }
    });
    for (const Array<uint8_t>& own : bytes) {
      for (size_t i = 0; i < degrees.size(); ++i) degrees[i] += own[i];
    }
  };
  if (edges.undirected) return count(out, &Edge::from, &Edge::to);
  count(out, &Edge::from);
  count(in, &Edge::to);
}

// The positions by falling degree, and in public order among equals.
Array<uint32_t> OrderByDegree(const Array<uint64_t>& degrees) {
  const auto vertices = static_cast<uint32_t>(degrees.size());
  const auto bucket = [&](uint32_t position) {
    return kCountedDegrees - std::min(degrees[position], kCountedDegrees);
  };
  std::vector<uint32_t> next(kCountedDegrees + 1);
  for (uint32_t position = 0; position < vertices; ++position) ++next[bucket(position)];
  const uint32_t uncounted = next.front();
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});

  Array<uint32_t> order(vertices);
  for (uint32_t position = 0; position < vertices; ++position) {
    order[next[bucket(position)]++] = position;
  }
  std::sort(order.begin(), order.begin() + uncounted, [&](uint32_t a, uint32_t b) {
    return degrees[a] != degrees[b] ? degrees[a] > degrees[b] : a < b;
  });
  return order;
}

// The positions, by place. `degrees` counts the edges at either end.
Array<uint32_t> ChooseOrder(const EdgeList& edges, const Array<uint64_t>& degrees,
                            Checkpoint checkpoint) {
  if (degrees.empty()) return {};
  const uint64_t ends = std::reduce(degrees.begin(), degrees.end());
  if (std::ranges::max(degrees) / kHubFactor > ends / degrees.size()) return OrderByDegree(degrees);
  if (ends <= kSparseDegree * degrees.size() && edges.chunks.local()) {
    return OrderByNeighborhood(edges, degrees, checkpoint);
  }
  Array<uint32_t> order(degrees.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void Reorder(Array<uint64_t>& degrees, const Array<uint32_t>& order) {
  Array<uint64_t> by_place(degrees.size());
  for (size_t place = 0; place < degrees.size(); ++place) by_place[place] = degrees[order[place]];
  degrees = std::move(by_place);
}

}  // namespace

Numbering NumberVertices(const EdgeList& edges, Checkpoint checkpoint, int threads) {
  const uint32_t vertices = edges.ids.size();
  Numbering numbering{.place_of = Array<Place>(vertices),
                      .out_degrees = Array<uint64_t>(vertices, 0),
                      .in_degrees = Array<uint64_t>(edges.undirected ? 0 : vertices, 0)};
  CountDegrees(edges, numbering.out_degrees, numbering.in_degrees, checkpoint, threads);

  Array<uint64_t> degrees = numbering.out_degrees;
  for (size_t i = 0; i < numbering.in_degrees.size(); ++i) degrees[i] += numbering.in_degrees[i];
  const Array<uint32_t> order = ChooseOrder(edges, degrees, checkpoint);
  for (uint32_t place = 0; place < vertices; ++place)
    numbering.place_of[order[place]] = Place{place};
  Reorder(numbering.out_degrees, order);
  Reorder(numbering.in_degrees, order);
  return numbering;
}

void PlaceEnds(EdgeList& edges, const Numbering& numbering, Checkpoint checkpoint, int threads) {
  const Place* const place_of = numbering.place_of.data();
  Chunks<Edge>& chunks = edges.chunks;
  const auto step = [&](ThreadTeam& team, IndexRange run) {
    std::vector<Array<Edge>> taken;
    for (size_t i = run.begin; i < run.end; ++i) taken.push_back(chunks.Take(i));
    team.ForEachRange(taken.size(), 1, [&taken, place_of](int /*member*/, IndexRange one) {
      for (Edge& edge : taken[one.begin])
        edge = {IndexOf(place_of[edge.from]), IndexOf(place_of[edge.to])};
    });
    for (size_t i = run.begin; i < run.end; ++i) chunks.PutBack(i, std::move(taken[i - run.begin]));
  };
  InSteps(chunks.size(), TeamSizeFor(edges, threads), checkpoint, step);
}

}  // namespace hopwave
