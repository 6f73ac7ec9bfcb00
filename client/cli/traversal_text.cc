// What the searches and the commands on vertex sets print for a person.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "client/cli/report.h"
#include "client/cli/text.h"
#include "graph/columns/value_text.h"

namespace hopwave::cli {
namespace {

using client::Direction;
using client::ReachStatus;

std::string Hops(uint64_t hops) { return Count(hops, "hop", "hops"); }

std::string Wrote(uint64_t rows, const std::optional<std::string>& file) {
  return file ? fmt::format("Wrote {} to {}\n", Count(rows, "row", "rows"), Quote(*file)) : "";
}

// `one` and `many` are what to call the ids, as "source" and "sources".
std::string Describe(const client::VertexIds& ids, std::span<const std::string> sets,
                     std::string_view one, std::string_view many) {
  std::vector<std::string> parts;
  if (ids.size() > 0)
    parts.push_back(ids.size() == 1 ? Quote(ids.Text(0)) : Count(ids.size(), one, many));
  for (const std::string& set : sets) parts.push_back("the set " + set);
  return fmt::to_string(fmt::join(parts, " and "));
}

std::string_view Describe(Direction direction) {
  if (direction == Direction::kOut) return "";
  return direction == Direction::kIn ? ", against the edges" : ", both ways";
}

std::string DescribeRun(const Traversal& traversal, double elapsed_ms, bool on_host) {
  if (on_host) return fmt::format("in {:.2f} ms on a host thread", elapsed_ms);
  return fmt::format("in {:.2f} ms on {} ({})", elapsed_ms, traversal.server.devices.at(0).backend,
                     Count(traversal.graph.shards.size(), "shard", "shards"));
}

std::string_view Budgets(const client::BfsQuery& query) {
  if (!query.max_results) return "--max-edges";
  return query.max_edges ? "--max-edges or --max-results" : "--max-results";
}

std::string NoteTruncation(bool truncated, bool is_full) {
  constexpr auto kNote = "Truncated by --max-{}: there may be more\n";
  return truncated ? fmt::format(kNote, is_full ? "results" : "edges") : "";
}

std::string DescribeTarget(const client::BfsQuery& query, const client::BfsResult& result) {
  if (result.target_distance) return "is " + Hops(*result.target_distance) + " away";
  if (result.truncated) return "was not reached within the budget, but may be reachable";
  return query.max_depth ? "is not within " + Hops(*query.max_depth) : "is unreachable";
}

std::string Words(ReachStatus status) {
  return absl::StrReplaceAll(std::string(NameOf(status)), {{"_", " "}});
}

std::string DescribeEdge(const client::ReachPath& path, size_t hop) {
  std::vector<std::string> words;
  if (!path.types.empty()) words.push_back(Shown(path.types[hop]));
  for (const ColumnValues& column : path.columns) {
    const std::string value = FormatValue(column, hop);
    const bool is_text = column.kind == ColumnKind::kText && !value.empty();
    words.push_back(Shown(column.name) + '=' + (is_text ? Shown(value) : value));
  }
  return fmt::to_string(fmt::join(words, " "));
}

// An arrow points the way that its edge runs, where that is known.
std::string DescribePath(const client::GraphInfo& graph, const auto& query,
                         const client::ReachPath& path) {
  const bool known = !graph.undirected && query.filter.pattern.find('^') == std::string::npos;
  const Direction direction = known ? query.direction : Direction::kBoth;
  std::string text;
  for (size_t i = 0; i < path.vertices.size(); ++i) {
    if (i > 0) {
      const std::string label = DescribeEdge(path, i - 1);
      text += fmt::format(" {}-{}{} ", direction == Direction::kIn ? "<" : "",
                          label.empty() ? "-" : "[" + label + "]-",
                          direction == Direction::kOut ? ">" : "");
    }
    text += Shown(path.vertices.Text(i));
  }
  return text;
}

std::string DescribeOneAnswer(const Reachability& reach) {
  const client::ReachQuery& query = reach.query;
  const client::ReachResult& result = reach.result;
  const client::SetPair ends = query.set_pairs.empty()
                                   ? client::SetPair{{query.sources}, {query.targets}}
                                   : query.set_pairs[0];
  const ReachStatus status = result.statuses[0];
  std::string answer = Words(status);
  if (status == ReachStatus::kReachable && query.hops) answer += " in " + Hops(result.hops[0]);
  if (status == ReachStatus::kReachable && !query.cost.empty()) {
    answer += fmt::format(", at a cost of {}", result.costs.at(0));
  }
  if (status == ReachStatus::kNotWithinDepth) answer = "not within " + Hops(*query.max_depth);
  if (status == ReachStatus::kTruncated) answer += " by --max-edges, so the answer is not known";
  std::string text = fmt::format("From {} to {}{}: {}\n",
                                 Describe(ends.sources.ids, ends.sources.sets, "source", "sources"),
                                 Describe(ends.targets.ids, ends.targets.sets, "target", "targets"),
                                 Describe(query.direction), answer);
  if (query.paths && status == ReachStatus::kReachable) {
    text += "  " + DescribePath(reach.graph, reach.query, result.paths[0]) + '\n';
  }
  return text;
}

std::string CountAnswers(const client::ReachResult& result) {
  std::vector<std::string> counts;
  for (const ReachStatus status : kReachStatuses) {
    const auto count = std::ranges::count(result.statuses, status);
    if (count > 0) counts.push_back(Grouped(count) + ' ' + Words(status));
  }
  return fmt::format("{}{}{}\n", Count(result.statuses.size(), "pair", "pairs"),
                     counts.empty() ? "" : ": ", fmt::join(counts, ", "));
}

std::string NoteUnknown(uint64_t ids) {
  return ids == 0 ? "" : fmt::format("The graph lacks {} of the list\n", Count(ids, "id", "ids"));
}

std::string AnswerTable(const Reachability& reach) {
  const client::ReachResult& result = reach.result;
  std::vector<TextRow> rows = {{"Source", "Target", "Status"}};
  const bool costs = !reach.query.cost.empty();
  if (reach.query.hops) rows[0].emplace_back("Hops");
  if (costs) rows[0].emplace_back("Cost");
  if (reach.query.paths) rows[0].emplace_back("Path");
  for (size_t i = 0; i < result.statuses.size(); ++i) {
    const bool found = result.statuses[i] == ReachStatus::kReachable;
    rows.push_back({Shown(reach.query.sources.Text(i)), Shown(reach.query.targets.Text(i)),
                    Words(result.statuses[i])});
    if (reach.query.hops) rows.back().push_back(found ? Grouped(result.hops[i]) : "");
    if (costs) rows.back().push_back(found ? fmt::to_string(result.costs.at(i)) : "");
    if (reach.query.paths)
      rows.back().push_back(DescribePath(reach.graph, reach.query, result.paths[i]));
  }
  return Table(costs ? "<<<>><" : "<<<><", rows);
}

std::string SearchTable(const Searches& searches) {
  const client::BfsQuery& query = searches.query;
  std::vector<TextRow> rows = {{"Source", "Reached", "Hops"}};
  for (size_t i = 0; i < searches.results.size(); ++i) {
    const std::string source = Shown(query.sources.Text(i));
    const std::optional<client::BfsResult>& result = searches.results[i];
    if (!result) {
      rows.push_back({source, "", "", Words(ReachStatus::kUnknownVertex)});
      continue;
    }
    std::vector<std::string> notes;
    if (query.subgraph != client::Subgraph::kNone) {
      notes.push_back(Count(result->edge_sources.size(), "edge", "edges"));
    }
    if (result->truncated) notes.emplace_back("truncated");
    if (query.target) notes.push_back("the target " + DescribeTarget(query, *result));
    rows.push_back({source, Grouped(result->reached),
                    result->reached == 0 ? "" : Grouped(result->level_sizes.size() - 1),
                    fmt::to_string(fmt::join(notes, "; "))});
  }
  return Table("<>><", rows);
}

}  // namespace

std::string_view NameOf(IndexState state) {
  constexpr std::array kNames = {"none", "building", "ready", "stale"};
  const auto index = static_cast<size_t>(state);
  return index < kNames.size() ? kNames[index] : "unknown";
}

std::string ToText(const Search& search) {
  const client::BfsQuery& query = search.query;
  const client::BfsResult& result = search.result;
  const std::string start = fmt::format(
      "{}From {}{}: ", Introduce(search.graph),
      Describe(query.sources, query.source_sets, "source", "sources"), Describe(query.direction));
  if (result.reached == 0) {
    return start +
           (result.truncated ? fmt::format("reached nothing before {} ran out\n", Budgets(query))
                             : "reached nothing\n") +
           Wrote(0, search.arguments.output);
  }
  std::string text = fmt::format(
      "{}reached {} ({:.1f}%) within {}, {}\n", start, Count(result.reached, "vertex", "vertices"),
      100 * static_cast<double>(result.reached) / static_cast<double>(search.graph.vertices),
      Hops(result.level_sizes.size() - 1),
      DescribeRun(search, result.elapsed_ms, result.work.on_host));
  if (result.truncated) text += fmt::format("Truncated by {}: there may be more\n", Budgets(query));
  if (query.target) {
    text += fmt::format("The target {} {}\n", Quote(std::get<std::string>(*query.target)),
                        DescribeTarget(query, result));
  }
  if (query.subgraph != client::Subgraph::kNone) {
    text +=
        fmt::format("The subgraph has {}\n", Count(result.edge_sources.size(), "edge", "edges"));
  }
  text += Wrote(result.vertices.size(), search.arguments.output);
  text += Wrote(result.edge_sources.size(), search.arguments.edge_output);
  return text + '\n' + LevelChart(result.level_sizes);
}

std::string ToText(const Searches& searches) {
  uint64_t vertices = 0;
  uint64_t edges = 0;
  for (const std::optional<client::BfsResult>& result : searches.results) {
    vertices += result ? result->vertices.size() : 0;
    edges += result ? result->edge_sources.size() : 0;
  }
  return fmt::format("{}{}{}\n{}{}\n{}", Introduce(searches.graph),
                     Count(searches.results.size(), "search", "searches"),
                     Describe(searches.query.direction), Wrote(vertices, searches.arguments.output),
                     Wrote(edges, searches.arguments.edge_output), SearchTable(searches));
}

std::string ToText(const Reachability& reach) {
  const Arguments& args = reach.arguments;
  const client::ReachResult& result = reach.result;
  std::string text = Introduce(reach.graph);
  text += args.pairs_file.path ? CountAnswers(result) : DescribeOneAnswer(reach);
  text += NoteUnknown(result.unknown_ids);
  text += fmt::format("Answered {}\n",
                      DescribeRun(reach, result.elapsed_ms, result.items_on_devices == 0));
  text += Wrote(result.statuses.size(), args.output);
  if (args.pairs_file.path && !args.output) text += '\n' + AnswerTable(reach);
  return text;
}

std::string ToText(const PathList& found) {
  const client::PathsQuery& query = found.arguments.paths;
  const client::PathsResult& result = found.result;
  const auto& source = std::get<std::string>(query.source);
  const std::string ends =
      query.source == query.target
          ? fmt::format("{} through {}", Count(result.paths.size(), "cycle", "cycles"),
                        Quote(source))
          : fmt::format("{} from {} to {}", Count(result.paths.size(), "path", "paths"),
                        Quote(source), Quote(std::get<std::string>(query.target)));
  std::string text = fmt::format("{}Found {}{} within {}, {}\n", Introduce(found.graph), ends,
                                 Describe(query.direction), Hops(query.max_depth),
                                 DescribeRun(found, result.elapsed_ms, result.on_host));
  text += NoteTruncation(result.truncated, result.paths.size() == query.max_results);
  uint64_t edges = 0;
  for (const client::ReachPath& path : result.paths) {
    edges += path.vertices.size() - 1;
    if (!found.arguments.output) text += "  " + DescribePath(found.graph, query, path) + '\n';
  }
  return text + Wrote(edges, found.arguments.output);
}

std::string ToText(const CostList& found) {
  constexpr size_t kMostShown = 20;
  const client::CheapestQuery& query = found.arguments.cheapest;
  const client::CheapestResult& result = found.result;
  std::string text =
      fmt::format("{}From {}{}: reached {}, {}\n", Introduce(found.graph),
                  Describe(query.sources.ids, query.sources.sets, "source", "sources"),
                  Describe(query.direction), Count(result.costs.size(), "vertex", "vertices"),
                  DescribeRun(found, result.elapsed_ms, result.on_host));
  text += NoteTruncation(result.truncated, result.costs.size() == query.max_results);
  if (found.arguments.output) return text + Wrote(result.costs.size(), found.arguments.output);
  std::vector<TextRow> rows = {{"Vertex", "Cost"}};
  if (query.parents) rows[0].emplace_back("Parent");
  for (size_t i = 0; i < std::min(result.costs.size(), kMostShown); ++i) {
    rows.push_back({Shown(result.vertices.Text(i)), fmt::to_string(result.costs[i])});
    if (query.parents) rows.back().push_back(Shown(result.parents.Text(i)));
  }
  text += '\n' + Table("<><", rows);
  return result.costs.size() > kMostShown
             ? text + "These are the cheapest; --output writes them all\n"
             : text;
}

std::string ToText(const Connectivity& found) {
  const client::ComponentsResult& result = found.result;
  std::vector<TextRow> rows = {{"component", "vertices"}};
  for (const uint32_t label : found.Largest()) {
    rows.push_back({std::to_string(label), Grouped(result.sizes[label])});
  }
  const bool lists_all = rows.size() > result.sizes.size();
  return fmt::format(
      "{}Found {} {}{}\n{}{}", Introduce(found.graph),
      result.strong ? Count(result.sizes.size(), "strong component", "strong components")
                    : Count(result.sizes.size(), "component", "components"),
      DescribeRun(found, result.elapsed_ms, /*on_host=*/false),
      lists_all ? "" : ". The largest:", result.sizes.empty() ? "" : Table(">>", rows),
      Wrote(found.vertices.size(), found.arguments.output));
}

std::string ToText(const StoredSet& stored) {
  return fmt::format("Stored the set {} of {} with {}, version {}\n", stored.set.name,
                     Count(stored.set.size, "vertex", "vertices"), *stored.arguments.graph,
                     stored.set.version) +
         NoteUnknown(stored.set.unknown_ids);
}

std::string ToText(const ListedSet& listed) {
  if (listed.arguments.output) return Wrote(listed.vertices.size(), listed.arguments.output);
  std::string text;
  for (size_t i = 0; i < listed.vertices.size(); ++i) text += Shown(listed.vertices.Text(i)) + '\n';
  return text;
}

std::string ToText(const DroppedSet& dropped) {
  return fmt::format("Dropped the set {} from {}, version {}\n", dropped.arguments.set_name,
                     *dropped.arguments.graph, dropped.version);
}

}  // namespace hopwave::cli
