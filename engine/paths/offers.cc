#include "engine/paths/offers.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/runtime/host_work.h"

namespace hopwave {
namespace {

// The costs that a slice is tested against are stale by as much.
constexpr uint64_t kArcsPerSlice = 8 * kHostWorkGrain;

template <bool kReal, typename Filter>
struct OfferScan {
  static constexpr size_t kRowsAhead = 8;
  static constexpr uint64_t kArcsAhead = 64;

  void FetchAhead(size_t i) const {
    if (i + 2 * kRowsAhead < frontier.vertices.size()) {
      const auto [edges, row] = rows[frontier.vertices[i + 2 * kRowsAhead]];
      Prefetch(edges.side[0].offsets + row);
    }
    if (i + kRowsAhead >= frontier.vertices.size()) return;
    const auto [edges, row] = rows[frontier.vertices[i + kRowsAhead]];
    const Adjacency& side = edges.side[0];
    const uint64_t last = std::min(frontier.degrees[i + kRowsAhead], kArcsAhead);
    for (uint64_t arc = 0; arc <= last; arc += kCacheLine / sizeof(Cell)) {
      PrefetchAt(side.neighbors, side.offsets[row] + arc);
      PrefetchAt(side.columns[column], side.offsets[row] + arc);
    }
  }

  // `slots` count the arcs of all the frontier's rows. Returns the end of what it wrote.
  [[gnu::flatten]] Offer* Run(IndexRange slots, Offer* out) const {
    size_t i = std::ranges::upper_bound(starts, slots.begin) - starts.begin() - 1;
    for (; starts[i] < slots.end; ++i) {
      FetchAhead(i);
      const auto [edges, row] = rows[frontier.vertices[i]];
      const double so_far = frontier.costs[i];
      const auto scan = [&](const ArcArrays side, ArcRange arcs) {
        const Cell* const cells = side.columns[column];
        const auto offer = [&](Vertex to, uint64_t arc) {
          return Offer{so_far + (kReal ? RealOf(cells[arc]) : static_cast<double>(cells[arc])), to};
        };
        out = GatherArcs(side, arcs, filter, out, offer,
                         [&](Offer one) { return one.cost < least[one.to].least; });
      };
      ForEachRun(edges.side[0], edges.side[0].ArcsOf(row),
                 {std::max(starts[i], slots.begin) - starts[i],
                  std::min(starts[i + 1], slots.end) - starts[i]},
                 scan);
    }
    return out;
  }

  const HostRows& rows;
  Filter filter;
  uint32_t column;
  OfferFinder::Frontier frontier;
  std::span<const uint64_t> starts;
  const LeastCost* least;
};

}  // namespace

void OfferFinder::Find(const Topology& topology, const EdgeFilter& filter, uint32_t column,
                       bool is_real, const Frontier& frontier, const LeastCost* least,
                       absl::FunctionRef<void(std::span<const Offer>)> take) {
  ResizeForOverwrite(starts_, frontier.vertices.size() + 1);
  starts_.front() = 0;
  std::inclusive_scan(frontier.degrees.begin(), frontier.degrees.end(), starts_.begin() + 1);
  const HostRows& rows = topology.host()->Along(DirectionOf(frontier.side));
  const auto scan = [&](IndexRange slots, Offer* out) {
    return WithArcTest(filter, [&]<typename Test>(const Test& test) {
      return is_real ? OfferScan<true, Test>{rows, test, column, frontier, starts_, least}.Run(
                           slots, out)
                     : OfferScan<false, Test>{rows, test, column, frontier, starts_, least}.Run(
                           slots, out);
    });
  };

  for (uint64_t first = 0; first < starts_.back(); first += kArcsPerSlice) {
    ResizeForOverwrite(offers_, std::min(starts_.back() - first, kArcsPerSlice));
    std::array<std::span<const Offer>, kArcsPerSlice / kHostWorkGrain> found;
    ShareOut(topology.scheduler(), offers_.size(), [&](IndexRange part) {
      Offer* const out = &offers_[part.begin];
      found[part.begin / kHostWorkGrain] = {out, scan({first + part.begin, first + part.end}, out)};
    });
    for (const std::span<const Offer> offers : found) {
      if (!offers.empty()) take(offers);
    }
  }
}

}  // namespace hopwave
