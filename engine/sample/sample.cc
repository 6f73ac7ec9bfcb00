#include "engine/sample/sample.h"

#include <algorithm>

#include "base/fail.h"
#include "engine/resident/edge_columns.h"
#include "graph/columns/conditions.h"

namespace hopwave {
namespace {

void CheckFanouts(std::span<const int64_t> fanouts, size_t hops) {
  if (fanouts.size() > kMaxHops) {
    Fail(ErrorCode::kInvalidArgument, "there are {} fan-outs, and the limit is {}", fanouts.size(),
         kMaxHops);
  }
  if (fanouts.size() != hops) {
    Fail(ErrorCode::kInvalidArgument,
         "one type has {} fan-outs and another {}; give each one a hop", hops, fanouts.size());
  }
  for (const int64_t fanout : fanouts) {
    if (fanout >= -1) continue;
    Fail(ErrorCode::kInvalidArgument, "a fan-out is {}; give a count, or -1 for every edge",
         fanout);
  }
}

// By hop, and then by type. Empty if they do not go by type.
Array<uint64_t> FanoutsByType(const Graph& graph, const SampleQuery& query) {
  if (query.type_fanouts.empty()) {
    CheckFanouts(query.fanouts, query.hops());
    return {};
  }
  if (!query.fanouts.empty())
    Fail(ErrorCode::kInvalidArgument, "give fan-outs for all edges or by type, not both");
  for (const auto& [name, fanouts] : query.type_fanouts) CheckFanouts(fanouts, query.hops());
  const size_t types = graph.traits().type_names.size();
  Array<uint64_t> all(query.hops() * types, 0);
  for (const auto& [name, fanouts] : query.type_fanouts) {
    const EdgeType type = FindEdgeType(graph, name);
    for (size_t hop = 0; hop < fanouts.size(); ++hop)
      all[hop * types + type] = static_cast<uint64_t>(fanouts[hop]);
  }
  return all;
}

EdgeColumn FindNumbers(const Graph& graph, const std::string& name, bool or_times,
                       Checkpoint checkpoint) {
  using enum ColumnKind;
  const EdgeColumn column = FindEdgeColumn(graph, name, checkpoint);
  const ColumnKind kind = column.type->kind;
  if (kind == kInt64 || kind == kFloat64 || (or_times && kind == kTimestamp)) return column;
  Fail(ErrorCode::kInvalidArgument, "the column {} is {}, and a {}; name another", Quote(name),
       NameOf(kind), or_times ? "time is a number or a timestamp" : "weight is a number");
}

// For each seed, the greatest cell that is not after its time.
Array<Cell> LastCells(const ColumnValues& until, size_t seeds, const ColumnType& type) {
  if (until.size() != seeds) {
    Fail(ErrorCode::kInvalidArgument,
         "there are {} seeds and {} values of until; give one for each", seeds, until.size());
  }
  Array<Cell> cells;
  const auto add = [&](ColumnValue value, bool missing) {
    if (missing)
      Fail(ErrorCode::kInvalidArgument, "seed {} has no value of until; give it one", cells.size());
    const std::vector<Cell> range =
        RangesOf({type.name, Comparison::kAtMost, {std::move(value)}}, type);
    cells.push_back(range[0] <= range[1] ? range[1] : kMissingCell);
  };
  for (const int64_t integer : until.integers) {
    if (until.kind == type.kind && integer != kMissingInteger) {
      cells.push_back(integer);
    } else if (until.kind == ColumnKind::kTimestamp) {
      add(Timestamp(std::chrono::nanoseconds(integer)), integer == kMissingInteger);
    } else {
      add(integer, integer == kMissingInteger);
    }
  }
  for (const double real : until.reals) add(real, std::isnan(real));
  for (const std::string& text : until.texts) add(text, text.empty());
  return cells;
}

// `until` is the memory behind the rules'.
void SetChoices(const Graph& graph, const SampleQuery& query, DrawRules& rules, Array<Cell>& until,
                Checkpoint checkpoint) {
  if (query.time.empty() == (query.until || query.latest)) {
    Fail(ErrorCode::kInvalidArgument,
         "time names the column that until or latest goes by; give it with one of those");
  }
  if (query.latest && !query.weight.empty()) {
    Fail(ErrorCode::kInvalidArgument, "latest and weighted exclude each other; give one");
  }
  rules.direction = query.direction;
  rules.seed = query.seed;
  rules.disjoint = query.disjoint || query.until;
  rules.latest = query.latest;
  if (!query.time.empty()) {
    const EdgeColumn time = FindNumbers(graph, query.time, /*or_times=*/true, checkpoint);
    rules.time = time.index;
    if (query.until) rules.until = until = LastCells(*query.until, query.seeds.size(), *time.type);
  }
  if (!query.weight.empty()) {
    const EdgeColumn weight = FindNumbers(graph, query.weight, /*or_times=*/false, checkpoint);
    rules.chances = weight.index;
    rules.chances_are_reals = weight.type->kind == ColumnKind::kFloat64;
  }
}

IdColumn IdsOf(const Neighborhood& around, ColumnStorage& storage) {
  const Guests& guests = around.guests();
  const Graph& graph = guests.graph();
  if (guests.empty()) {
    storage.labels.resize(around.nodes().size());
    std::ranges::transform(around.nodes(), storage.labels.begin(),
                           [&](Vertex one) { return graph.topology().LabelOf(one); });
    return storage.Resolve(graph.ids());
  }
  const auto list = [&]<typename Id>(Array<Id>& ids) {
    for (const Vertex vertex : around.nodes()) ids.push_back(std::get<Id>(guests.IdOf(vertex)));
    return IdColumn(std::span<const Id>(ids));
  };
  return graph.ids().has_string_ids() ? list(storage.ids.strings) : list(storage.ids.integers);
}

void Export(const Neighborhood& around, const ResultRoom& room, SampleResult& result) {
  result.nodes = IdsOf(around, result.storage);
  const Shape shape{std::ssize(around.edges().sources)};
  const std::span row = result.row.emplace(DType::kInt64, shape, room).As<int64_t>();
  const std::span col = result.col.emplace(DType::kInt64, shape, room).As<int64_t>();
  ForEachSampledEdge(around, [&](uint64_t entry, uint32_t from, uint32_t to) {
    row[entry] = from;
    col[entry] = to;
  });
  if (!around.rules().lists_weights) return;
  std::ranges::copy(around.edges().weights,
                    result.weights.emplace(DType::kFloat64, shape, room).As<double>().begin());
}

}  // namespace

void Sample(const Guests& guests, const SampleQuery& query, SampleResult& result,
            absl::FunctionRef<void(const Neighborhood&)> also, KernelTimes times,
            Checkpoint checkpoint) {
  const Graph& graph = guests.graph();
  const Array<uint64_t> by_type = FanoutsByType(graph, query);
  const size_t types = by_type.empty() ? 0 : graph.traits().type_names.size();
  CheckParts(graph, query.parts, checkpoint);
  FilterCompiler compiler;
  DrawRules rules = RulesFor(graph, query.filter, compiler, checkpoint);
  Array<Cell> until;
  SetChoices(graph, query, rules, until, checkpoint);
  rules.lists_weights = graph.info().weighted && !query.parts.group_shift;
  rules.names_arcs =
      graph.traits().typed() || !query.parts.columns.empty() || query.direction != Direction::kIn;

  result.node_counts = {query.seeds.size()};
  Neighborhood around(guests, rules, query.seeds, checkpoint);
  for (size_t hop = 0; hop < query.hops(); ++hop) {
    const size_t nodes = around.nodes().size();
    const size_t edges = around.edges().sources.size();
    around.ListEdges({types > 0 ? 0 : static_cast<uint64_t>(query.fanouts[hop]),
                      std::span(by_type).subspan(hop * types, types)},
                     times);
    around.AddSources();
    result.node_counts.push_back(around.nodes().size() - nodes);
    result.edge_counts.push_back(around.edges().sources.size() - edges);
  }
  if (!query.parts.group_shift) Export(around, query.parts.room, result);
  result.parts = PartsOf(around, query.hops(), query.parts, checkpoint);
  also(around);
}

}  // namespace hopwave
