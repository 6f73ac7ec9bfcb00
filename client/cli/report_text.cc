#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "client/cli/report.h"
#include "client/cli/text.h"
#include "graph/readers/read_graph.h"

namespace hopwave::cli {
namespace {

std::string Headline(const client::GraphInfo& graph) {
  return fmt::format("{}: {}, {}", graph.name, Count(graph.vertices, "vertex", "vertices"),
                     graph.undirected ? Count(graph.edges, "undirected edge", "undirected edges")
                                      : Count(graph.edges, "directed edge", "directed edges"));
}

uint64_t TotalBytes(const client::GraphInfo& graph) {
  uint64_t bytes = 0;
  for (const client::ShardInfo& shard : graph.shards) bytes += shard.bytes;
  return bytes;
}

std::string MissingRows(const client::FeatureInfo& matrix) {
  if (matrix.missing_rows == 0) return "";
  return " (" + Count(matrix.missing_rows, "row", "rows") + " missing)";
}

std::string FeatureTable(std::span<const client::FeatureInfo> features) {
  std::vector<TextRow> rows = {{"Features", "Type", "Shape"}};
  for (const client::FeatureInfo& matrix : features) {
    rows.push_back({matrix.name, std::string(NameOf(matrix.dtype)),
                    FormatShape(matrix.shape) + MissingRows(matrix)});
  }
  return Table("<<<", rows);
}

std::string SetTable(std::span<const client::VertexSetInfo> sets) {
  std::vector<TextRow> rows = {{"Set", "Vertices"}};
  for (const client::VertexSetInfo& set : sets) rows.push_back({set.name, Grouped(set.size)});
  return Table("<>", rows);
}

std::string FeatureNames(std::span<const client::FeatureInfo> features) {
  std::string names;
  for (const client::FeatureInfo& matrix : features) {
    names += (names.empty() ? "" : ", ") + matrix.name + MissingRows(matrix);
  }
  return names;
}

std::string Version(const client::GraphInfo& graph) {
  return fmt::format("{}{}", graph.version, graph.staged ? ", staged" : "");
}

std::string DescribeTypes(std::span<const std::string> types) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> shown;
  for (const std::string& type : types.first(std::min(types.size(), kMostShown))) {
    shown.push_back(Quote(type));
  }
  if (types.size() > kMostShown) shown.emplace_back("...");
  return fmt::format("{}: {}\n", Count(types.size(), "edge type", "edge types"),
                     fmt::join(shown, ", "));
}

std::string DescribeKinds(std::string_view whose, std::span<const ColumnInfo> columns) {
  std::vector<std::string> shown;
  for (const ColumnInfo& column : columns)
    shown.push_back(fmt::format("{} ({})", Quote(column.name), NameOf(column.kind)));
  return shown.empty() ? "" : fmt::format("{} columns: {}\n", whose, fmt::join(shown, ", "));
}

std::string DescribeColumns(const client::ReadReport& report) {
  std::vector<std::string> kept;
  std::vector<std::string> ignored;
  for (size_t position = 1; const client::Column& column : report.columns) {
    const std::string name = report.has_header ? Quote(column.name) : std::to_string(position);
    ++position;
    if (column.role == client::ColumnRole::kIgnored) {
      ignored.push_back(name);
    } else {
      kept.push_back(fmt::format("{} {}", NameOf(column.role), name));
    }
  }
  std::string text = fmt::format("Columns: {}", fmt::join(kept, ", "));
  if (!ignored.empty()) text += fmt::format("; not kept: {}", fmt::join(ignored, ", "));
  return text + '\n';
}

std::string DescribeReading(const client::ReadReport& report) {
  std::string text = fmt::format("Read {} as {}", Count(report.edges_read, "edge", "edges"),
                                 NameOf(report.format));
  if (report.parts > 1) text += fmt::format(", in {} parts", report.parts);
  if (report.vertex_list) text += ", with a vertex list";
  if (!report.columns.empty()) {
    text += fmt::format(", split at {}, {} a header",
                        report.delimiter == " " ? "blanks" : Quote(report.delimiter),
                        report.has_header ? "under" : "without");
  }
  text += '\n';
  if (!report.columns.empty()) text += DescribeColumns(report);

  std::vector<std::string> skipped;
  const auto note = [&](uint64_t count, const std::string& what) {
    if (count > 0) skipped.push_back(Count(count, what, what + 's'));
  };
  note(report.title_rows, "title row");
  note(report.comment_lines, "comment");
  note(report.empty_lines, "empty line");
  note(report.incomplete_rows, "incomplete row");
  if (!skipped.empty()) text += fmt::format("Skipped {}\n", fmt::join(skipped, ", "));
  return text;
}

std::string DescribeGraph(const client::GraphInfo& graph) {
  return fmt::format("{} ({}), {} ids{}, version {}\n", Headline(graph),
                     Count(graph.loops, "loop", "loops"), graph.string_ids ? "string" : "integer",
                     graph.weighted ? ", weighted" : "", Version(graph));
}

std::string DescribeUpkeep(const client::GraphInfo& graph) {
  std::string text;
  if (graph.pending_changes > 0) {
    text += fmt::format("Pending: {}, with a log of {}\n",
                        Count(graph.pending_changes, "change", "changes"),
                        FormatBytes(graph.log_bytes));
  }
  if (graph.compactions > 0) {
    text += fmt::format("Compacted {}, last at {:%F %T} UTC, in {:.2f} s\n",
                        Count(graph.compactions, "time", "times"),
                        fmt::gmtime(static_cast<std::time_t>(graph.last_compaction_time)),
                        graph.last_compaction_seconds);
  }
  if (!graph.compaction_error.empty())
    text += "Compaction failed: " + Quote(graph.compaction_error) + '\n';
  if (const IndexInfo& index = graph.index; index.state != IndexState::kNone) {
    text += fmt::format("Index: {}, {}; it has settled {} of {}\n", NameOf(index.state),
                        FormatBytes(index.bytes), Grouped(index.settled),
                        Count(index.pairs, "pair", "pairs"));
  }
  return text;
}

}  // namespace

std::string_view NameOf(client::FileFormat format) {
  const auto found = std::ranges::find(kFormatNames, format, [](auto& one) { return one.second; });
  return found != kFormatNames.end() ? std::string_view(found->first) : "";
}

std::string_view NameOf(client::ColumnRole role) {
  constexpr std::array kNames = {"", "source", "target", "type", "weight", "direction", "column"};
  const auto index = static_cast<size_t>(role);
  return index < kNames.size() ? kNames[index] : "unknown";
}

std::string FormatShape(const client::Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

std::string Introduce(const client::GraphInfo& graph) {
  const std::string text = fmt::format("{}, version {}\n", Headline(graph), Version(graph));
  return graph.report ? text + DescribeReading(*graph.report) : text;
}

std::string ToText(const Computation& computation) {
  const std::vector<client::DeviceInfo>& devices = computation.server.devices;
  return fmt::format(
      "Computed{} in {:.2f} ms on {} ({}), and {:.2f} ms with the transfer\nWrote {} {} to {}\n",
      computation.version ? fmt::format(" from version {}", *computation.version) : "",
      computation.timing.elapsed_ms, devices.at(0).backend,
      Count(devices.size(), "shard", "shards"), computation.call_ms, NameOf(computation.dtype),
      FormatShape(computation.shape), Quote(*computation.arguments.output));
}

std::string ToText(const client::GraphInfo& graph) {
  std::vector<TextRow> rows = {{"Shard", "Vertices", "Out-edges", "Memory"}};
  for (const client::ShardInfo& shard : graph.shards) {
    rows.push_back({Grouped(rows.size() - 1), Grouped(shard.vertices), Grouped(shard.arcs),
                    FormatBytes(shard.bytes)});
  }
  std::string text = DescribeGraph(graph);
  if (graph.report) text += DescribeReading(*graph.report);
  if (!graph.edge_types.empty()) text += DescribeTypes(graph.edge_types);
  text += DescribeKinds("Edge", graph.edge_columns) + DescribeKinds("Vertex", graph.vertex_columns);
  text += DescribeUpkeep(graph);
  text += '\n' + Table(">>>>", rows);
  if (!graph.features.empty()) text += '\n' + FeatureTable(graph.features);
  if (!graph.vertex_sets.empty()) text += '\n' + SetTable(graph.vertex_sets);
  return text;
}

std::string ToText(std::span<const client::GraphInfo> graphs) {
  if (graphs.empty()) return "No graphs are loaded. Add one with `hopwave load NAME FILE`.\n";
  std::vector<TextRow> rows = {
      {"Graph", "Vertices", "Edges", "Kind", "Ids", "Memory", "Weighted", "Features", "Version"}};
  for (const client::GraphInfo& graph : graphs) {
    rows.push_back({graph.name, Grouped(graph.vertices), Grouped(graph.edges),
                    graph.undirected ? "undirected" : "directed",
                    graph.string_ids ? "string" : "integer", FormatBytes(TotalBytes(graph)),
                    graph.weighted ? "yes" : "no", FeatureNames(graph.features), Version(graph)});
  }
  return Table("<>><<><<<", rows);
}

std::string ToText(const client::ServerInfo& server) {
  std::vector<TextRow> rows = {{"Rank", "Device", "Threads", "Memory", "Name"}};
  for (const client::DeviceInfo& device : server.devices) {
    rows.push_back({Grouped(rows.size() - 1), fmt::format("{} {}", device.backend, device.ordinal),
                    Grouped(device.threads), FormatBytes(device.memory_bytes), device.name});
  }
  std::string text = fmt::format(
      "hopwave-server {}, using {} of its {} of host memory\nGraphs are kept {}\n", server.version,
      FormatBytes(server.memory_used_bytes), FormatBytes(server.memory_limit_bytes),
      server.durable ? "across restarts" : "in memory only");
  for (const client::SetAside& graph : server.set_aside) {
    text += fmt::format("A stored copy of {} was not restored, and is kept in {}: {}\n",
                        Quote(graph.graph), Quote(graph.path), graph.cause);
  }
  return text + '\n' + Table("><>><", rows);
}

std::string ToText(const client::Estimate& estimate) {
  return fmt::format(
      "The load would take {} of host memory at its peak, and keep {}, with {} on each "
      "device\n{}\n",
      FormatBytes(estimate.peak_bytes), FormatBytes(estimate.resident_bytes),
      FormatBytes(estimate.device_bytes),
      estimate.fits ? "It fits: " + FormatBytes(estimate.available_bytes) + " is free"
                    : "It does not fit: " + estimate.refusal);
}

std::string ToText(const client::EdgeChange& change) {
  std::string text = fmt::format(
      "Removed {}, and added {} and {}\n", Count(change.removed, "edge", "edges"),
      Count(change.added, "edge", "edges"), Count(change.new_vertices, "vertex", "vertices"));
  if (change.missing > 0)
    text += Count(change.missing, "removal", "removals") + " matched no edge\n";
  if (change.repeats > 0)
    text += "Skipped " + Count(change.repeats, "edge", "edges") + " that the graph had\n";
  if (change.incomplete_rows > 0)
    text += "Skipped " + Count(change.incomplete_rows, "incomplete row", "incomplete rows") + "\n";
  return text + DescribeGraph(change.graph);
}

std::string ToText(const client::VertexRemoval& removal) {
  std::string text =
      fmt::format("Removed {} and {}\n", Count(removal.vertices, "vertex", "vertices"),
                  Count(removal.edges, "edge", "edges"));
  if (removal.missing > 0) text += Count(removal.missing, "id", "ids") + " matched no vertex\n";
  return text + DescribeGraph(removal.graph);
}

std::string ToText(const Removed& removed) {
  return fmt::format("{} {}, version {}\n", removed.staged ? "Discarded" : "Unloaded",
                     removed.graph, removed.version);
}

}  // namespace hopwave::cli
