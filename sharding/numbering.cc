#include "sharding/numbering.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hopwave {
namespace {

// A vertex is a hub if it has this many times the mean degree.
constexpr uint64_t kHubFactor = 16;

// Counting sort takes the degrees below this. The few vertices above it are sorted by comparison.
constexpr uint64_t kCountedDegrees = 4096;

// The positions by falling degree, and in public order among equals.
template <typename Degree>
Array<uint32_t> SortByDegree(uint32_t vertices, Degree degree) {
  const auto bucket = [&](uint32_t position) {
    return kCountedDegrees - std::min(degree(position), kCountedDegrees);
  };
  std::vector<uint32_t> next(kCountedDegrees + 1);
  for (uint32_t position = 0; position < vertices; ++position) ++next[bucket(position)];
  const uint32_t uncounted = next.front();
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});

  Array<uint32_t> line(vertices);
  for (uint32_t position = 0; position < vertices; ++position) {
    line[next[bucket(position)]++] = position;
  }
  std::stable_sort(line.begin(), line.begin() + uncounted,
                   [&](uint32_t a, uint32_t b) { return degree(a) > degree(b); });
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
  uint64_t ends = 0;
  for (const Array<Edge>& chunk : edges.chunks) {
    checkpoint();
    for (const Edge edge : chunk) {
      ++out[edge.from];
      ++in[edge.to];
    }
    ends += 2 * chunk.size();
  }

  const auto degree = [&](uint32_t position) {
    return out[position] + (edges.undirected ? 0 : in[position]);
  };
  uint64_t largest = 0;
  for (uint32_t position = 0; position < vertices; ++position) {
    largest = std::max(largest, degree(position));
  }
  if (largest == 0 || largest / kHubFactor <= ends / vertices) {
    std::iota(numbering.place_of.begin(), numbering.place_of.end(), 0);
    return numbering;
  }

  const Array<uint32_t> line = SortByDegree(vertices, degree);
  for (uint32_t place = 0; place < vertices; ++place) numbering.place_of[line[place]] = place;
  Reorder(numbering.out_degrees, line);
  Reorder(numbering.in_degrees, line);
  return numbering;
}

}  // namespace hopwave
