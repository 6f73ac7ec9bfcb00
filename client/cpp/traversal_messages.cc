#include "client/cpp/traversal_messages.h"

#include <algorithm>

#include "client/cpp/messages.h"
#include "proto/columns.h"

namespace hopwave::client {
namespace {

void CheckTypes(std::span<const uint16_t> types, std::span<const std::string> names) {
  CheckReply(std::ranges::all_of(types, [&](uint16_t type) { return type < names.size(); }),
             "an edge type that has no name");
}

void Put(const Selection& selection, v1::Selection& message) {
  PutIds(selection.ids, 0, selection.ids.size(), *message.mutable_ids());
  PutTexts(selection.sets, "a vertex set's name", message.mutable_sets());
}

struct PutValue {
  void operator()(int64_t integer) const { to.set_integer(integer); }
  void operator()(double real) const { to.set_real(real); }
  void operator()(bool boolean) const { to.set_boolean(boolean); }
  void operator()(const std::string& text) const {
    to.set_text(CheckedText(text, "a condition's value"));
  }
  void operator()(Timestamp time) const { to.set_nanoseconds(time.time_since_epoch().count()); }
  void operator()(const Literal& typed) const {
    to.set_literal(CheckedText(typed.text, "a condition's value"));
  }

  v1::ColumnValue& to;
};

}  // namespace

void PutCondition(const Condition& condition, v1::Condition& message) {
  message.set_column(CheckedText(condition.column, "a column's name"));
  message.set_comparison(wire::Encode<v1::Comparison>(condition.comparison));
  for (const ColumnValue& value : condition.values)
    std::visit(PutValue{*message.add_values()}, value);
}

namespace {

v1::VertexIds OneId(const VertexId& id) {
  return std::visit([](const auto& one) { return ToMessage(IdSpan(std::span(&one, 1))); }, id);
}

// A query with no filter sends none.
template <typename Request>
void PutFilter(const Filter& filter, Request& message) {
  if (v1::Filter made = ToMessage(filter); made.ByteSizeLong() > 0)
    *message.mutable_filter() = std::move(made);
}

// What every kind of search has.
template <typename Query, typename Request>
void PutTraversal(const std::string& graph, const Query& query, Request& message) {
  message.set_graph(CheckedGraphName(graph));
  message.set_direction(wire::Encode<v1::Direction>(query.direction));
  if constexpr (requires { message.has_max_depth(); }) {
    if (query.max_depth) message.set_max_depth(*query.max_depth);
  }
  if (query.max_edges) message.set_max_edges(*query.max_edges);
  PutFilter(query.filter, message);
}

void AppendSummary(const v1::BfsSummary& summary, BfsResult& result) {
  if (result.level_sizes.empty()) {
    result.reached = summary.reached();
    if (summary.has_target_distance()) result.target_distance = summary.target_distance();
    result.truncated = summary.truncated();
    result.elapsed_ms = summary.elapsed_ms();
    result.work = wire::Read<SearchWork>(summary.work());
  }
  result.level_sizes.insert(result.level_sizes.end(), summary.level_sizes().begin(),
                            summary.level_sizes().end());
}

void AppendEdges(const v1::SubgraphEdges& edges, BfsResult& result) {
  const size_t checked = result.edge_types.size();
  AppendIds(edges.sources(), result.edge_sources);
  AppendIds(edges.targets(), result.edge_targets);
  AppendNumbers(edges.types(), result.edge_types);
  const size_t count = result.edge_sources.size();
  CheckReply(result.edge_targets.size() == count &&
                 result.edge_types.size() == (result.type_names.empty() ? 0 : count),
             "columns of different lengths");
  CheckTypes(std::span(result.edge_types).subspan(checked), result.type_names);
}

template <typename T>
std::vector<T> TakeFirst(std::span<const T>& rest, size_t count) {
  CheckReply(count <= rest.size(), "a path that ends early");
  const std::span<const T> first = rest.first(count);
  rest = rest.subspan(count);
  return {first.begin(), first.end()};
}

ColumnValues Slice(const ColumnValues& all, size_t first, size_t count) {
  CheckReply(first + count <= all.size(), "a column that ends early");
  const auto part = [&]<typename T>(const std::vector<T>& from) {
    return from.empty() ? from : std::vector<T>(from.data() + first, from.data() + first + count);
  };
  return {all.name, all.kind, part(all.integers), part(all.reals), part(all.texts)};
}

template <typename Id>
void SplitPaths(const ReachAnswer& answer, std::span<const Id> vertices,
                std::vector<ReachPath>& paths) {
  std::span<const uint16_t> types = answer.path_types;
  CheckTypes(types, answer.type_names);
  for (size_t edges = 0; const int32_t hops : answer.hops) {
    ReachPath& path = paths.emplace_back();
    if (hops < 0) continue;
    path.vertices = TakeFirst(vertices, static_cast<size_t>(hops) + 1);
    for (const ColumnValues& column : answer.path_columns)
      path.columns.push_back(Slice(column, edges, hops));
    edges += hops;
    if (answer.type_names.empty()) continue;
    for (const uint16_t type : TakeFirst(types, hops)) {
      path.types.push_back(answer.type_names[type]);
    }
  }
  CheckReply(vertices.empty() && types.empty(), "more paths than there are reachable items");
}

}  // namespace

v1::BfsRequest ToMessage(const std::string& graph, const BfsQuery& query, size_t begin,
                         size_t end) {
  v1::BfsRequest message;
  PutTraversal(graph, query, message);
  PutIds(query.sources, begin, end, *message.mutable_sources());
  PutTexts(query.source_sets, "a vertex set's name", message.mutable_source_sets());
  message.set_output(wire::Encode<v1::BfsOutput>(query.output));
  if (query.target) *message.mutable_target() = OneId(*query.target);
  if (query.max_results) message.set_max_results(*query.max_results);
  message.set_subgraph(wire::Encode<v1::Subgraph>(query.subgraph));
  message.set_joined(true);
  return message;
}

v1::ReachRequest ToMessage(const std::string& graph, const ReachQuery& query, size_t begin,
                           size_t end) {
  v1::ReachRequest message;
  PutTraversal(graph, query, message);
  message.set_paths(query.paths);
  message.set_omit_hops(!query.hops);
  message.set_cost(CheckedText(query.cost, "a column's name"));
  PutTexts(query.columns, "a column's name", message.mutable_columns());
  message.set_source_set(CheckedText(query.source_set, "a vertex set's name"));
  message.set_target_set(CheckedText(query.target_set, "a vertex set's name"));
  const size_t last = std::min(end, query.paired().size());
  if (begin < last && query.source_set.empty())
    PutIds(query.sources, begin, last, *message.mutable_sources());
  if (begin < last && query.target_set.empty())
    PutIds(query.targets, begin, last, *message.mutable_targets());
  const size_t pairs = query.paired().size();
  for (size_t item = std::max(begin, pairs); item < end; ++item) {
    *message.add_set_pairs() = ToMessage(query.set_pairs[item - pairs]);
  }
  return message;
}

v1::Filter ToMessage(const Filter& filter) {
  v1::Filter message;
  PutTexts(filter.edge_types, "an edge's type", message.mutable_edge_types());
  if (const size_t avoided = filter.avoid.size(); avoided > 0)
    PutIds(filter.avoid, 0, avoided, *message.mutable_avoid());
  PutTexts(filter.avoid_sets, "a vertex set's name", message.mutable_avoid_sets());
  if (filter.max_degree) message.set_max_degree(*filter.max_degree);
  for (const Condition& one : filter.where) PutCondition(one, *message.add_where());
  for (const Condition& one : filter.vertex_where) PutCondition(one, *message.add_vertex_where());
  if (!filter.rules_walks()) return message;
  message.set_ordered_by(CheckedText(filter.ordered_by, "a column's name"));
  message.set_allows_equal(!filter.strict);
  message.set_pattern(CheckedText(filter.pattern, "the pattern"));
  return message;
}

v1::SetPair ToMessage(const SetPair& pair) {
  v1::SetPair message;
  Put(pair.sources, *message.mutable_sources());
  Put(pair.targets, *message.mutable_targets());
  return message;
}

void Append(const v1::BfsResponse& piece, BfsResult& result) {
  if (piece.has_summary()) AppendSummary(piece.summary(), result);
  result.type_names.insert(result.type_names.end(), piece.type_names().begin(),
                           piece.type_names().end());
  AppendIds(piece.vertices(), result.vertices);
  AppendNumbers(piece.distances(), result.distances);
  AppendIds(piece.parents(), result.parents);
  CheckReply(result.distances.size() == result.vertices.size() &&
                 (result.parents.size() == 0 || result.parents.size() == result.vertices.size()),
             "columns of different lengths");
  if (piece.has_edges()) AppendEdges(piece.edges(), result);
}

void Append(const v1::BfsBatchResponse& piece, std::span<std::optional<BfsResult>> results) {
  CheckReply(piece.item() < results.size(), "a search that was not asked for");
  if (piece.unknown_source()) return;
  std::optional<BfsResult>& result = results[piece.item()];
  if (!result) result.emplace().version = piece.piece().graph_version();
  Append(piece.piece(), *result);
}

void Append(const v1::ReachResponse& piece, ReachAnswer& answer) {
  static_assert(static_cast<int>(ReachStatus::kUnknownVertex) == v1::REACH_STATUS_UNKNOWN_VERTEX);
  AppendNumbers(piece.statuses(), answer.statuses);
  AppendNumbers(piece.hops(), answer.hops);
  AppendIds(piece.path_vertices(), answer.path_vertices);
  AppendNumbers(piece.path_types(), answer.path_types);
  answer.type_names.insert(answer.type_names.end(), piece.type_names().begin(),
                           piece.type_names().end());
  answer.elapsed_ms += piece.elapsed_ms();
  answer.items_on_devices += piece.items_on_devices();
  answer.unknown_ids += piece.unknown_ids();
  answer.truncated |= piece.truncated();
  AppendNumbers(piece.costs(), answer.costs);
  for (const v1::ColumnValues& values : piece.path_columns()) {
    std::vector<ColumnValues>& columns = answer.path_columns;
    if (columns.empty() || columns.back().name != values.name()) columns.emplace_back();
    CheckReply(wire::AppendValues(values, columns.back()), "values that do not suit their column");
  }
}

void Append(const v1::ExpandFrontierResponse& piece, Expansion& expansion) {
  expansion.degree_sum += piece.degree_sum();
  AppendNumbers(piece.neighbors(), expansion.neighbors);
}

void Join(const ReachAnswer& answer, size_t items, bool hops, bool paths, ReachResult& result) {
  CheckReply(answer.statuses.size() == items && answer.hops.size() == (hops ? items : 0),
             "another number of answers than there were items");
  result.statuses.insert(result.statuses.end(), answer.statuses.begin(), answer.statuses.end());
  result.hops.insert(result.hops.end(), answer.hops.begin(), answer.hops.end());
  result.costs.insert(result.costs.end(), answer.costs.begin(), answer.costs.end());
  result.elapsed_ms += answer.elapsed_ms;
  result.items_on_devices += answer.items_on_devices;
  result.unknown_ids += answer.unknown_ids;
  result.version = answer.version;
  if (!paths) return;
  const VertexIds& vertices = answer.path_vertices;
  if (vertices.strings.empty()) {
    SplitPaths(answer, std::span(vertices.integers), result.paths);
  } else {
    SplitPaths(answer, std::span(vertices.strings), result.paths);
  }
}

v1::PathsRequest ToMessage(const std::string& graph, const PathsQuery& query) {
  v1::PathsRequest message;
  PutTraversal(graph, query, message);
  *message.mutable_source() = OneId(query.source);
  *message.mutable_target() = OneId(query.target);
  message.set_max_depth(query.max_depth);
  message.set_max_results(query.max_results);
  PutTexts(query.columns, "a column's name", message.mutable_columns());
  return message;
}

v1::CheapestRequest ToMessage(const std::string& graph, const CheapestQuery& query) {
  v1::CheapestRequest message;
  PutTraversal(graph, query, message);
  Put(query.sources, *message.mutable_sources());
  message.set_cost(CheckedText(query.cost, "a column's name"));
  if (query.max_cost) message.set_max_cost(*query.max_cost);
  message.set_parents(query.parents);
  if (query.max_results) message.set_max_results(*query.max_results);
  return message;
}

void Append(const v1::CheapestResponse& piece, CheapestResult& result) {
  AppendIds(piece.vertices(), result.vertices);
  AppendNumbers(piece.costs(), result.costs);
  AppendIds(piece.parents(), result.parents);
  CheckReply(result.costs.size() == result.vertices.size() &&
                 (result.parents.size() == 0 || result.parents.size() == result.vertices.size()),
             "columns of different lengths");
  result.truncated |= piece.truncated();
  result.on_host |= piece.on_host();
  result.elapsed_ms += piece.elapsed_ms();
}

v1::ComponentsRequest ToMessage(const std::string& graph, const ComponentsQuery& query) {
  v1::ComponentsRequest message;
  message.set_graph(CheckedGraphName(graph));
  PutFilter(query.filter, message);
  message.set_omit_labels(query.omit_labels);
  message.set_strong(query.strong);
  return message;
}

void Append(const v1::ComponentsResponse& piece, ComponentsResult& result) {
  AppendNumbers(piece.labels(), result.labels);
  AppendNumbers(piece.sizes(), result.sizes);
  result.strong |= piece.strong();
  result.elapsed_ms += piece.elapsed_ms();
}

}  // namespace hopwave::client
