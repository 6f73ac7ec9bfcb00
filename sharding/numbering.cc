#include "sharding/numbering.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "sharding/neighborhood_order.h"

namespace hopwave {
namespace {

// A vertex is a hub if it has this many times the mean degree.
constexpr uint64_t kHubFactor = 16;

// Road networks and flat meshes have at most this mean degree, even when they list each edge twice.
constexpr uint64_t kSparseDegree = 12;

// Counting sort takes the degrees below this. The few vertices above it are sorted by comparison.
constexpr uint64_t kCountedDegrees = 4096;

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

  Array<uint32_t> line(vertices);
  for (uint32_t position = 0; position < vertices; ++position) {
    line[next[bucket(position)]++] = position;
  }
  std::sort(line.begin(), line.begin() + uncounted, [&](uint32_t a, uint32_t b) {
    return degrees[a] != degrees[b] ? degrees[a] > degrees[b] : a < b;
  });
  return line;
}

// The positions, by place. `degrees` counts the edges at either end.
Array<uint32_t> LineUp(const EdgeList& edges, const Array<uint64_t>& degrees,
                       Checkpoint checkpoint) {
  if (degrees.empty()) return {};
  const uint64_t ends = std::reduce(degrees.begin(), degrees.end());
  if (std::ranges::max(degrees) / kHubFactor > ends / degrees.size()) return OrderByDegree(degrees);
  if (ends <= kSparseDegree * degrees.size())
    return OrderByNeighborhood(edges, degrees, checkpoint);
  Array<uint32_t> line(degrees.size());
  std::iota(line.begin(), line.end(), 0);
  return line;
}

void Reorder(Array<uint64_t>& degrees, const Array<uint32_t>& line) {
  Array<uint64_t> by_place(degrees.size());
  for (size_t place = 0; place < degrees.size(); ++place) by_place[place] = degrees[line[place]];
  degrees = std::move(by_place);
}

}  // namespace

Numbering NumberVertices(const EdgeList& edges, Checkpoint checkpoint) {
  const uint32_t vertices = edges.ids.size();
  Numbering numbering{.place_of = Array<uint32_t>(vertices),
                      .out_degrees = Array<uint64_t>(vertices, 0),
                      .in_degrees = Array<uint64_t>(edges.undirected ? 0 : vertices, 0)};
  uint64_t* const out = numbering.out_degrees.data();
  uint64_t* const in = edges.undirected ? out : numbering.in_degrees.data();
  for (const Array<Edge>& chunk : edges.chunks) {
    checkpoint();
    for (const Edge edge : chunk) {
      ++out[edge.from];
      ++in[edge.to];
    }
  }

  Array<uint64_t> degrees = numbering.out_degrees;
  for (size_t i = 0; i < numbering.in_degrees.size(); ++i) degrees[i] += in[i];
  const Array<uint32_t> line = LineUp(edges, degrees, checkpoint);
  for (uint32_t place = 0; place < vertices; ++place) numbering.place_of[line[place]] = place;
  Reorder(numbering.out_degrees, line);
  Reorder(numbering.in_degrees, line);
  return numbering;
}

}  // namespace hopwave
