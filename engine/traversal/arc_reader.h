// How a host thread gets some rows' arcs, with their values.
#pragma once

#include <span>

#include "base/prefetch.h"
#include "engine/resident/graph.h"
#include "engine/traversal/filter.h"
#include "kernels/walk/arc_kernels.h"

namespace hopwave {

// An edge, by one of its arcs.
struct ArcName {
  uint64_t index;  // As in ListedArc.
  Vertex row;
  EdgeType type;
  Side side;
};

constexpr Direction DirectionOf(Side side) {
  return side == Side::kOut ? Direction::kOut : Direction::kIn;
}

// What ArcReader::Degrees() gave, as a filter asks for it.
struct ListedDegrees {
  uint64_t Degree(uint32_t i) const { return all[i]; }

  std::span<const uint64_t> all;
};

// It reads the host's copy of the graph or, where there is none, has the ranks filter and list
// their rows. Both give the same arcs in the same order. One thread uses it. What `filter` points
// to must outlive it.
class ArcReader {
 public:
  ArcReader(const Topology& topology, const CompiledFilter& filter, uint32_t column,
            Checkpoint checkpoint)
      : topology_(topology), filter_(filter), column_(column), checkpoint_(checkpoint) {}

  bool on_host() const { return topology_.host() != nullptr; }

  // Of whatever arcs. The result lasts until the next call of anything.
  std::span<const uint64_t> Degrees(std::span<const Vertex> vertices, Direction direction);

  // Calls found(i, arc) for each arc of vertices[i] that the filter allows, until it returns true.
  // Returns whether it did. `found` must not use this reader.
  template <typename Found>
  bool AnyArc(std::span<const Vertex> vertices, Side side, Found found) {
    if (on_host()) {
      return WithArcTest(filter_.OnHost(),
                         [&](const auto& test) { return AnyOnHost(vertices, side, test, found); });
    }
    const std::span<const uint64_t> degrees = Degrees(vertices, DirectionOf(side));
    for (size_t i = 0; i < vertices.size();) {
      const size_t end = i + ListOnRanks(vertices.subspan(i), {}, degrees.subspan(i), side);
      for (const ListedArc* arc = listed_.data(); i < end; ++i) {
        for (const ListedArc* const last = arc + degrees[i]; arc != last; ++arc) {
          if (arc->to != kNoVertex && found(i, *arc)) return true;
        }
      }
    }
    return false;
  }

  Array<Cell> CellsOf(std::span<const ArcName> arcs, uint32_t column) const;

  // Of whatever arcs.
  Array<FoundArcs> Find(std::span<const ArcQuestion> questions, Side side) const;

  // The arcs that were found, end to end. One that the filter stops leads to kNoVertex.
  Array<ListedArc> List(std::span<const ArcQuestion> questions, std::span<const FoundArcs> found,
                        Side side);

  // The ends of every out-edge that the filter allows, in any order. It reads the whole graph.
  Array<Edge> AllAllowed() const;

  // Notes some work, and heeds the caller's deadline when there has been enough.
  void Spend(uint64_t work) {
    constexpr uint64_t kWorkPerCheckpoint = uint64_t{1} << 14;
    unchecked_ += work;
    if (unchecked_ < kWorkPerCheckpoint) return;
    unchecked_ = 0;
    checkpoint_();
  }

 private:
  template <typename Test, typename Found>
  [[gnu::flatten]] bool AnyOnHost(std::span<const Vertex> vertices, Side side, const Test test,
                                  Found& found) {
    constexpr size_t kRowsAhead = 6;
    const HostRows& rows = topology_.host()->Along(DirectionOf(side));
    const uint32_t column = column_;
    for (size_t i = 0; i < vertices.size(); ++i) {
      if (i + 2 * kRowsAhead < vertices.size()) {
        const auto [edges, row] = rows[vertices[i + 2 * kRowsAhead]];
        Prefetch(edges.side[0].offsets + row);
      }
      if (i + kRowsAhead < vertices.size()) {
        const auto [edges, row] = rows[vertices[i + kRowsAhead]];
        const Adjacency& ahead = edges.side[0];
        Prefetch(ahead.neighbors + ahead.offsets[row]);
        if (column != kNoColumn) {
          constexpr size_t kCellsPerLine = kCacheLine / sizeof(Cell);
          Prefetch(ahead.columns[column] + ahead.offsets[row]);
          PrefetchAt(ahead.columns[column], ahead.offsets[row] + kCellsPerLine);
        }
        if (ahead.types != nullptr) Prefetch(ahead.types + ahead.offsets[row]);
      }
      const auto [edges, row] = rows[vertices[i]];
      const Adjacency& own = edges.side[0];
      const RowArcs arcs = own.ArcsOf(row);
      for (uint32_t run = 0; run < arcs.runs(); ++run) {
        const ArcRange indexes = arcs.Run(run);
        uint64_t first = indexes.begin;
        const ArcArrays arrays = own.Locate(first);
        const auto take = [&](Vertex to, uint64_t arc) {
          const Cell value = column == kNoColumn ? 0 : arrays.columns[column][arc];
          return found(i,
                       ListedArc{value, arc | (indexes.begin & kAddedArc), to, arrays.TypeOf(arc)});
        };
        if (hopwave::AnyArc(arrays, {first, first + indexes.size()}, test, take)) return true;
      }
      Spend(1 + arcs.degree);
    }
    return false;
  }

  // Fills listed_ with so many arcs, from `firsts` on if there are any, of some of the first rows.
  // Returns how many rows those are.
  size_t ListOnRanks(std::span<const Vertex> vertices, std::span<const uint64_t> firsts,
                     std::span<const uint64_t> counts, Side side);

  const Topology& topology_;
  CompiledFilter filter_;
  uint32_t column_;
  Checkpoint checkpoint_;
  uint64_t unchecked_ = 0;
  Array<uint64_t> degrees_;
  Array<uint64_t> starts_;
  Array<ListedArc> listed_;
};

}  // namespace hopwave
