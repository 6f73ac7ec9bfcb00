#include "engine/paths/corridor.h"

#include <algorithm>
#include <numeric>

#include "engine/paths/vertex_map.h"

namespace hopwave {
namespace {

// It keeps every arc of the rows that it reads. A path as long as two balls' radii together has
// each of its arcs in one or the other.
class ArcBall {
 public:
  ArcBall(const Graph& graph, const PathLimits& limits, Vertex target, Sides sides, bool forward,
          ArcReader& reader)
      : limits_(limits),
        reader_(reader),
        sides_(sides),
        forward_(forward),
        turns_(!forward && !graph.info().undirected),
        origin_(forward ? limits.sources[0] : target),
        goal_(forward ? target : limits.sources[0]),
        depths_(graph.ownership().padded_vertices()),
        level_(1, origin_) {
    depths_[origin_] = 1;
    Measure();
  }

  uint64_t level_edges() const { return level_edges_; }

  bool HasRead(Vertex vertex) const { return depths_.Find(vertex) - 1 < radius_; }

  // The last level is by far the largest, and only its arcs into the `other` ball count.
  void Grow(const ArcBall* other, Array<Corridor::Arc>& arcs) {
    Array<Vertex> next;
    ++radius_;
    AnySide(sides_, [&](Side along) {
      const Side side = SideToRead(along);
      std::pair<size_t, Vertex> previous = {0, kNoVertex};
      uint32_t ordinal = 0;
      return reader_.AnyArc(level_, side, [&](size_t i, const ListedArc& arc) {
        const Vertex near = level_[i];
        ordinal = std::exchange(previous, {i, arc.to}) == std::pair(i, arc.to) ? ordinal + 1 : 0;
        const bool is_loop = arc.to == near;
        if (arc.to != goal_) {
          if (other != nullptr && other->depths_.Find(arc.to) == 0) return false;
          if (arc.to == origin_ || is_loop || limits_.Blocks(arc.to)) return false;
          if (other == nullptr && depths_.Find(arc.to) == 0) {
            depths_[arc.to] = radius_ + 1;
            next.push_back(arc.to);
          }
        }
        if (is_loop && sides_ == kBothSides && along == Side::kIn) return false;
        arcs.push_back({.from = forward_ ? near : arc.to,
                        .to = forward_ ? arc.to : near,
                        .edge = {arc.index, near, static_cast<EdgeType>(arc.type), side},
                        .value = arc.value,
                        .ordinal = ordinal,
                        .sides = is_loop ? sides_ : BitOfSide(along)});
        return false;
      });
    });
    level_ = std::move(next);
    limits_.RemoveHubs(level_, reader_, std::identity());
    Measure();
  }

 private:
  Side SideToRead(Side along) const {
    return (along == Side::kOut) != turns_ ? Side::kOut : Side::kIn;
  }

  void Measure() {
    level_edges_ = 0;
    AnySide(sides_, [&](Side along) {
      const auto degrees = reader_.Degrees(level_, DirectionOf(SideToRead(along)));
      level_edges_ += std::reduce(degrees.begin(), degrees.end());
      return false;
    });
  }

  const PathLimits& limits_;
  ArcReader& reader_;
  Sides sides_;
  bool forward_;
  bool turns_;  // Whether it sees an arc from its other side.
  Vertex origin_;
  Vertex goal_;
  VertexMap<uint32_t> depths_;  // From 1.
  uint32_t radius_ = 0;
  Array<Vertex> level_;
  uint64_t level_edges_ = 0;
};

// Orders `arcs` by node(arc), and otherwise as they were. Returns where each node's start.
Array<uint64_t> GroupArcs(Array<Corridor::Arc>& arcs, size_t nodes, auto node) {
  Array<uint64_t> starts(nodes + 2, 0);
  for (const Corridor::Arc& arc : arcs) ++starts[node(arc) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Array<Corridor::Arc> grouped(arcs.size());
  for (const Corridor::Arc& arc : arcs) grouped[starts[node(arc) + 1]++] = arc;
  arcs.swap(grouped);
  return starts;
}

// From vertices to nodes.
void NumberNodes(const Graph& graph, Corridor& corridor) {
  VertexMap<uint32_t> node_of(graph.ownership().padded_vertices());
  const auto number = [&](uint32_t& end, uint32_t special) {
    if (end == corridor.vertices[special]) {
      end = special;
      return;
    }
    uint32_t& node = node_of[end];
    if (node == 0) {
      node = static_cast<uint32_t>(corridor.vertices.size());
      corridor.vertices.push_back(end);
    }
    end = node;
  };
  for (Corridor::Arc& arc : corridor.arcs) {
    number(arc.from, Corridor::kSource);
    number(arc.to, Corridor::kTarget);
  }
}

// Searches back from the target, through the nodes that a path may pass.
void FindDistances(const PathLimits& limits, ArcReader& reader, Corridor& corridor) {
  const size_t nodes = corridor.vertices.size();
  const Array<uint64_t> starts = GroupArcs(corridor.arcs, nodes, [](auto& arc) { return arc.to; });
  Array<uint32_t> open(nodes);
  std::iota(open.begin(), open.end(), 0);
  limits.RemoveHubs(open, reader, [&](uint32_t node) { return corridor.vertices[node]; });
  corridor.distances.assign(nodes, Corridor::kFar);
  corridor.distances[Corridor::kTarget] = 0;
  Array<uint32_t> queue(1, Corridor::kTarget);
  for (size_t i = 0; i < queue.size(); ++i) {
    for (uint64_t arc = starts[queue[i]]; arc < starts[queue[i] + 1]; ++arc) {
      const uint32_t from = corridor.arcs[arc].from;
      if (corridor.distances[from] != Corridor::kFar || !Holds(open, from)) continue;
      corridor.distances[from] = corridor.distances[queue[i]] + 1;
      queue.push_back(from);
    }
  }
}

}  // namespace

Corridor::Corridor(const Graph& graph, const PathLimits& limits, Vertex target, Sides sides,
                   ArcReader& reader)
    : vertices{limits.sources[0], target} {
  const uint32_t most = limits.rules.max_depth.value();
  std::array balls = {ArcBall(graph, limits, target, sides, /*forward=*/true, reader),
                      ArcBall(graph, limits, target, sides, /*forward=*/false, reader)};
  Array<Arc> backward;
  if (limits.Blocks(target)) length = most;
  for (; length < most; ++length) {
    const size_t end = balls[0].level_edges() <= balls[1].level_edges() ? 0 : 1;
    if (balls[end].level_edges() == 0) {  // That ball has every arc that counts.
      length = most;
      break;
    }
    if (balls[end].level_edges() > limits.rules.max_edges - edges) break;
    edges += balls[end].level_edges();
    balls[end].Grow(length + 1 == most ? &balls[1 - end] : nullptr, end == 0 ? arcs : backward);
  }
  std::ranges::copy_if(backward, std::back_inserter(arcs),
                       [&](const Arc& arc) { return !balls[0].HasRead(arc.from); });

  NumberNodes(graph, *this);
  FindDistances(limits, reader, *this);
  std::erase_if(arcs, [&](const Arc& arc) { return distances[arc.to] >= length; });
  GroupArcs(arcs, vertices.size(), [&](const Arc& arc) { return distances[arc.to]; });
  starts = GroupArcs(arcs, vertices.size(), [](const Arc& arc) { return arc.from; });
}

}  // namespace hopwave
