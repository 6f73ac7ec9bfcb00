// Shortest walks under a rule of walk_rules.h, level by level, from one end or from both.
//
// A vertex joins a level whenever a walk brings it a better mark, and so may be in several: a later
// walk may arrive earlier in time, or in another state of a pattern.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/paths/path_limits.h"
#include "engine/paths/vertex_map.h"
#include "engine/paths/walk_rules.h"
#include "graph/names.h"

namespace hopwave {

template <typename Rule>
class WalkEnd {
 public:
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  // A walk, as its last edge and the entry of the walk before that.
  struct Entry {
    Mark mark;
    ArcName edge;
    Vertex vertex;
    uint32_t parent;
  };

  WalkEnd(Rule rule, const Graph& graph, ArcReader& reader)
      : rule_(std::move(rule)), reader_(reader), best_(graph.ownership().padded_vertices()) {}

  const Rule& rule() const { return rule_; }
  std::span<const Entry> level() const { return std::span(entries_).subspan(level_begin_); }

  void Start(SortedVertices origins) {
    best_.Clear();
    entries_.clear();
    level_begin_ = 0;
    for (const Vertex origin : origins) {
      best_[origin] = {Rule::kStart, static_cast<uint32_t>(entries_.size())};
      entries_.push_back({Rule::kStart, {}, origin, kNoEntry});
    }
  }

  // Chooses the rows that the next level needs, and returns their degree sum.
  uint64_t Plan(const PathLimits& limits) {
    open_.resize(entries_.size() - level_begin_);
    std::iota(open_.begin(), open_.end(), level_begin_);
    limits.RemoveHubs(open_, reader_, [&](uint32_t entry) { return entries_[entry].vertex; });
    for (Rows& rows : rows_) {
      rows.vertices.clear();
      rows.walks.clear();
    }
    for (const uint32_t entry : open_) {
      const Mark outlook = rule_.Outlook(entries_[entry].mark);
      AnySide(rule_.SidesOf(outlook), [&](Side side) {
        RowsOn(side).vertices.push_back(entries_[entry].vertex);
        RowsOn(side).walks.push_back({outlook, entry});
        return false;
      });
    }
    uint64_t edges = 0;
    for (const Side side : {Side::kOut, Side::kIn}) {
      const auto degrees = reader_.Degrees(RowsOn(side).vertices, DirectionOf(side));
      edges += std::reduce(degrees.begin(), degrees.end());
    }
    return edges;
  }

  // Adds the level that was planned. It stops at an entry for which ends(entry) holds, and returns
  // it.
  uint32_t Grow(const PathLimits& limits, auto ends) {
    level_begin_ = static_cast<uint32_t>(entries_.size());
    uint32_t last = kNoEntry;
    AnySide(kBothSides, [&](Side side) {
      const Rows& rows = RowsOn(side);
      return reader_.AnyArc(rows.vertices, side, [&](size_t i, const ListedArc& arc) {
        const std::optional<Mark> mark = rule_.Cross(rows.walks[i].outlook, arc, BitOfSide(side));
        if (!mark || limits.Blocks(arc.to)) return false;
        const ArcName edge{arc.index, rows.vertices[i], static_cast<EdgeType>(arc.type), side};
        const uint32_t entry = Offer({*mark, edge, arc.to, rows.walks[i].entry});
        if (entry != kNoEntry && ends(entries_[entry])) last = entry;
        return last != kNoEntry;
      });
    });
    return last;
  }

  // The entry of a walk to `vertex` that a walk from the other end, with that mark, goes on as.
  uint32_t Meeting(Vertex vertex, Mark other) const {
    const Best best = best_.Find(vertex);
    if (best.entry == kNoEntry || !rule_.Meets(best.mark, other)) return kNoEntry;
    uint32_t entry = best.entry;
    while (entries_[entry].vertex != vertex || !rule_.Meets(entries_[entry].mark, other)) --entry;
    return entry;
  }

  // Adds the walk from an entry back to its origin, without the entry's own vertex.
  void TraceBack(uint32_t entry, FoundPaths& path) const {
    for (; entries_[entry].parent != kNoEntry; entry = entries_[entry].parent) {
      path.edges.push_back(entries_[entry].edge);
      path.vertices.push_back(entries_[entry].edge.row);
    }
  }

  Vertex VertexAt(uint32_t entry) const { return entries_[entry].vertex; }

 private:
  struct Best {
    Mark mark = 0;
    uint32_t entry = kNoEntry;  // The latest.
  };

  struct Walk {
    Mark outlook;
    uint32_t entry;
  };

  struct Rows {
    Array<Vertex> vertices;
    Array<Walk> walks;
  };

  Rows& RowsOn(Side side) { return rows_[static_cast<size_t>(side)]; }

  // Returns the walk's entry, unless it brings nothing new.
  uint32_t Offer(Entry walk) {
    Best& best = best_[walk.vertex];
    if (best.entry == kNoEntry) {
      best.mark = walk.mark;
    } else if (const std::optional<Mark> fresh = Rule::Improve(best.mark, walk.mark)) {
      walk.mark = *fresh;
      if (Rule::kReplaces && best.entry >= level_begin_) {
        entries_[best.entry] = walk;
        return best.entry;
      }
    } else {
      return kNoEntry;
    }
    if (entries_.size() == kMaxVertices) CheckVertexCount(kMaxVertices + 1);
    best.entry = static_cast<uint32_t>(entries_.size());
    entries_.push_back(walk);
    return best.entry;
  }

  Rule rule_;
  ArcReader& reader_;
  VertexMap<Best> best_;
  Array<Entry> entries_;  // Level after level.
  uint32_t level_begin_ = 0;
  Array<uint32_t> open_;
  std::array<Rows, 2> rows_;  // By side.
};

// Answers one pair after another, each from the end that has less to read.
template <typename Rule>
class WalkPairs {
 public:
  WalkPairs(const Rule& rule, const Graph& graph, ArcReader& reader)
      : ends_{End(rule, graph, reader), End(rule.Reversed(), graph, reader)} {}

  // Adds a shortest walk to `paths`, unless that is null, and the degree sums to `edges`.
  PairFinding Run(const PathLimits& limits, Selected& targets, FoundPaths* paths, uint64_t& edges) {
    // Many targets are only asked about. So are any where there are hubs, which may end a walk.
    constexpr size_t kLopsided = 16;
    const bool from_both =
        !limits.has_hubs() && targets.most_size() <= kLopsided * limits.sources.size();
    ends_[0].Start(limits.sources);
    open_targets_.clear();
    for (const Vertex target : from_both ? targets.Merged() : SortedVertices()) {
      if (!limits.Blocks(target)) open_targets_.push_back(target);
    }
    ends_[1].Start(open_targets_);

    std::array<uint32_t, 2> met = {End::kNoEntry, End::kNoEntry};
    const auto meets = [&](size_t end, const typename End::Entry& walk) {
      if (!from_both) {
        return targets.view().Holds(walk.vertex) && ends_[0].rule().Meets(walk.mark, Rule::kStart);
      }
      met[1 - end] = ends_[1 - end].Meeting(walk.vertex, walk.mark);
      return met[1 - end] != End::kNoEntry;
    };
    const auto origins = ends_[0].level();
    const auto at_once =
        std::ranges::find_if(origins, [&](const auto& walk) { return meets(0, walk); });
    if (at_once != origins.end()) met[0] = static_cast<uint32_t>(at_once - origins.begin());

    std::array<uint64_t, 2> planned = {0, kNoLimit};
    uint64_t budget = limits.rules.max_edges;
    int32_t hops = 0;
    for (size_t end = 0; met[0] == End::kNoEntry; ++hops) {
      if (limits.rules.AtDepthLimit(hops)) return {limits.rules.Miss()};
      planned[end] = ends_[end].Plan(limits);
      if (hops == 0 && from_both) planned[1] = ends_[1].Plan(limits);
      end = planned[0] <= planned[1] ? 0 : 1;
      if (planned[end] == 0) return {limits.rules.Miss()};
      if (planned[end] > budget) return {ReachStatus::kTruncated};
      budget -= planned[end];
      edges += planned[end];
      met[end] = ends_[end].Grow(limits, [&](const auto& walk) { return meets(end, walk); });
    }
    if (paths != nullptr) Trace(met, *paths);
    return {ReachStatus::kReachable, hops};
  }

 private:
  using End = WalkEnd<Rule>;

  void Trace(std::array<uint32_t, 2> met, FoundPaths& paths) const {
    const ptrdiff_t first_vertex = std::ssize(paths.vertices);
    const ptrdiff_t first_edge = std::ssize(paths.edges);
    paths.vertices.push_back(ends_[0].VertexAt(met[0]));
    ends_[0].TraceBack(met[0], paths);
    std::reverse(paths.vertices.begin() + first_vertex, paths.vertices.end());
    std::reverse(paths.edges.begin() + first_edge, paths.edges.end());
    if (met[1] != End::kNoEntry) ends_[1].TraceBack(met[1], paths);
  }

  std::array<End, 2> ends_;
  Array<Vertex> open_targets_;
};

}  // namespace hopwave
