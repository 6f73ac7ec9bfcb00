#include "sharding/neighborhood_order.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/bits.h"

namespace hopwave {
namespace {

// About a page of offsets, and a page of neighbours.
constexpr size_t kBallSize = 512;

// The graph without its directions.
class Neighbors {
 public:
  Neighbors(const EdgeList& edges, const Array<uint64_t>& degrees, Checkpoint checkpoint)
      : offsets_(degrees.size() + 1, 0) {
    std::inclusive_scan(degrees.begin(), degrees.end(), offsets_.begin());
    offsets_.back() = offsets_[degrees.size() - 1];
    entries_.resize(offsets_.back());
    for (const ChunkView<Edge>& chunk : edges.chunks.views()) {
      checkpoint();
      for (const Edge edge : chunk) {
        entries_[--offsets_[edge.from]] = edge.to;
        entries_[--offsets_[edge.to]] = edge.from;
      }
    }
  }

  std::span<const uint32_t> Sorted(uint32_t position) {
    const std::span row(entries_.data() + offsets_[position],
                        entries_.data() + offsets_[position + 1]);
    std::ranges::sort(row);
    return row;
  }

 private:
  Array<uint64_t> offsets_;
  Array<uint32_t> entries_;
};

}  // namespace

Array<uint32_t> OrderByNeighborhood(const EdgeList& edges, const Array<uint64_t>& degrees,
                                    Checkpoint checkpoint) {
  const uint32_t vertices = edges.ids.size();
  Neighbors neighbors(edges, degrees, checkpoint);
  Array<Word> placed(CeilDiv(vertices, kWordBits), 0);
  Array<uint32_t> order;
  order.reserve(vertices);
  Array<uint32_t> seeds;

  const auto place = [&](uint32_t position) {
    SetBit(placed.data(), position);
    order.push_back(position);
  };
  const auto grow_ball = [&](uint32_t seed) {
    const size_t begin = order.size();
    place(seed);
    for (size_t i = begin; i < order.size(); ++i) {
      for (const uint32_t neighbor : neighbors.Sorted(order[i])) {
        if (TestBit(placed.data(), neighbor)) continue;
        if (order.size() - begin < kBallSize) {
          place(neighbor);
        } else {
          seeds.push_back(neighbor);
        }
      }
    }
    if (order.size() - begin == kBallSize) checkpoint();
  };

  for (uint32_t start = 0; start < vertices; ++start) {
    seeds.assign(1, start);
    for (size_t i = 0; i < seeds.size(); ++i) {
      if (!TestBit(placed.data(), seeds[i])) grow_ball(seeds[i]);
    }
  }
  return order;
}

}  // namespace hopwave
