// Every simple path between two vertices: a depth-first search of their corridor for each length.

#include "base/stopwatch.h"
#include "engine/index/index_guide.h"
#include "engine/paths/corridor.h"
#include "engine/paths/path_call.h"
#include "engine/paths/paths.h"

namespace hopwave {
namespace {

template <typename Rule>
class PathLister {
 public:
  PathLister(const Rule& rule, const Corridor& corridor, bool undirected, ArcReader& reader)
      : rule_(rule),
        corridor_(corridor),
        undirected_(undirected),
        reader_(reader),
        on_path_(corridor.vertices.size(), 0) {}

  // Calls found() with each path until it returns false, or `budget` arcs have been tried. Returns
  // whether it listed them all.
  bool Run(uint64_t budget, auto found) {
    budget_ = budget;
    for (uint64_t length = corridor_.distances[Corridor::kSource]; length <= corridor_.length;
         ++length) {
      may_be_longer_ = false;
      if (!ListOfLength(length, found)) return false;
      if (!may_be_longer_) break;
    }
    return true;
  }

  // Inside found().
  int32_t AddPathTo(FoundPaths& paths) const {
    paths.vertices.push_back(corridor_.vertices[Corridor::kSource]);
    for (const Choice& choice : stack_) {
      paths.vertices.push_back(corridor_.vertices[choice.taken().to]);
      paths.edges.push_back(choice.taken().edge);
    }
    return static_cast<int32_t>(stack_.size());
  }

 private:
  // A node of the path, and how far its arcs have been tried.
  struct Choice {
    const Corridor::Arc& taken() const { return next[-1]; }

    const Corridor::Arc* next;
    const Corridor::Arc* end;
    Mark outlook;
  };

  void Enter(uint32_t node, Mark mark) {
    const std::span<const Corridor::Arc> arcs = corridor_.ArcsOf(node);
    stack_.push_back({arcs.data(), arcs.data() + arcs.size(), rule_.Outlook(mark)});
    on_path_[node] = 1;
  }

  void Leave() {
    stack_.pop_back();
    if (!stack_.empty()) on_path_[stack_.back().taken().to] = 0;
  }

  // Only a cycle of two can use an edge twice.
  bool GoesStraightBack() const {
    if (stack_.size() != 2 ||
        corridor_.vertices[Corridor::kSource] != corridor_.vertices[Corridor::kTarget]) {
      return false;
    }
    const Corridor::Arc& there = stack_[0].taken();
    const Corridor::Arc& back = stack_[1].taken();
    return there.ordinal == back.ordinal && (undirected_ || there.sides != back.sides);
  }

  bool ListOfLength(uint64_t length, auto found) {
    for (Enter(Corridor::kSource, Rule::kStart); !stack_.empty();) {
      Choice& choice = stack_.back();
      const bool has_arc = choice.next != choice.end;
      if (!has_arc || stack_.size() + corridor_.distances[choice.next->to] > length) {
        may_be_longer_ |= has_arc;
        Leave();
        continue;
      }
      if (budget_-- == 0) return false;
      reader_.Spend(1);
      const Corridor::Arc& arc = *choice.next++;
      const std::optional<Mark> mark =
          rule_.Cross(choice.outlook, {.value = arc.value, .type = arc.edge.type}, arc.sides);
      if (!mark || on_path_[arc.to] != 0) continue;
      if (arc.to != Corridor::kTarget) {
        Enter(arc.to, *mark);
      } else if (stack_.size() == length && rule_.Meets(*mark, Rule::kStart) &&
                 !GoesStraightBack()) {
        if (!found()) return false;
      }
    }
    return true;
  }

  const Rule& rule_;
  const Corridor& corridor_;
  bool undirected_;
  ArcReader& reader_;
  Array<uint8_t> on_path_;
  Array<Choice> stack_;
  uint64_t budget_ = 0;
  bool may_be_longer_ = false;  // Whether the length held any path back.
};

}  // namespace

void ListPaths(const Graph& graph, const PathsQuery& query, ReachResult& result,
               Checkpoint checkpoint) {
  const Stopwatch watch;
  PathCall call(graph, query, checkpoint);
  const WalkRule rule = WalkRule::Of(graph, query.filter, query.direction, checkpoint);
  const Vertex source = graph.Find(query.source);
  const Vertex target = graph.Find(query.target);
  call.limits.sources = {&source, 1};
  ArcReader reader = call.Reader(rule.column, checkpoint);

  result.Clear();
  FoundPaths paths;
  const Direction along =
      std::visit([](const auto& order) { return DirectionAlong(order.all_sides()); }, rule.order);
  IndexGuide index(graph, call.limits.rules, along, /*yes_will_do=*/false);
  const auto list = [&](const auto& order) {
    call.limits.guide = index.for_search();
    const Corridor corridor(graph, call.limits, target, order.all_sides(), reader);
    graph.scheduler().CountEdges(corridor.edges);
    PathLister lister(order, corridor, graph.info().undirected, reader);
    const bool whole = lister.Run(call.limits.rules.max_edges, [&] {
      if (result.hops.size() == query.max_results) return false;
      result.hops.push_back(lister.AddPathTo(paths));
      return true;
    });
    result.truncated = !whole || corridor.length < query.max_depth;
    if (result.hops.empty()) index.NoteSearch(ReachStatus::kNotWithinDepth, corridor.edges);
  };
  std::array<Selected, 2> ends;
  ends[0].Assign({&source, 1});
  ends[1].Assign({&target, 1});
  index.CountPairs(1);
  if (index.Start(ends[0], ends[1]) != Verdict::kNo) std::visit(list, rule.order);
  index.Refresh();
  result.statuses.assign(result.hops.size(), ReachStatus::kReachable);
  result.items_on_devices = reader.on_host() ? 0 : 1;
  call.Report(paths, result);
  result.elapsed = watch.elapsed();
}

}  // namespace hopwave
