#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/bits.h"
#include "base/text.h"
#include "client/cli/report.h"

namespace hopwave::cli {
namespace {

using Row = std::vector<std::string>;

std::string Grouped(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

// `alignment` has '<' or '>' for each column.
std::string Table(std::string_view alignment, const std::vector<Row>& rows) {
  std::vector<size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&line);
    table += line + '\n';
  }
  return table;
}

std::string Bar(uint64_t size, uint64_t largest) {
  constexpr uint64_t kColumns = 48;
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const uint64_t eighths = CeilDiv(size * kColumns * 8, largest);
  std::string bar;
  for (uint64_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + kEighths[eighths % 8];
}

// The least of 1, 2, 5, 10, 20, ... that fits the chart on a screen.
size_t LevelsPerBar(size_t levels) {
  constexpr size_t kMostBars = 40;
  for (size_t power = 1;; power *= 10) {
    for (const size_t step : {power, 2 * power, 5 * power}) {
      if (CeilDiv(levels, step) <= kMostBars) return step;
    }
  }
}

std::string LevelChart(std::span<const uint64_t> levels) {
  const size_t step = LevelsPerBar(levels.size());
  std::vector<uint64_t> sizes(CeilDiv(levels.size(), step));
  for (size_t level = 0; level < levels.size(); ++level) sizes[level / step] += levels[level];
  const uint64_t largest = std::ranges::max(sizes);

  std::vector<Row> rows = {{"Distance", "Vertices"}};
  for (size_t bar = 0; bar < sizes.size(); ++bar) {
    const size_t first = bar * step;
    const size_t last = std::min(first + step, levels.size()) - 1;
    rows.push_back({first == last ? Grouped(first) : Grouped(first) + "-" + Grouped(last),
                    Grouped(sizes[bar]), Bar(sizes[bar], largest)});
  }
  return Table(">><", rows);
}

std::string Headline(const client::GraphInfo& graph) {
  return fmt::format("{}: {}, {}", graph.name, Count(graph.vertices, "vertex", "vertices"),
                     graph.undirected ? Count(graph.edges, "undirected edge", "undirected edges")
                                      : Count(graph.edges, "directed edge", "directed edges"));
}

std::string DescribeStart(const Search& search) {
  const client::BfsQuery& query = search.arguments.query;
  const uint64_t sources = search.result.level_sizes.at(0);
  std::string text = sources == 1 ? Quote(query.sources.Text(0)) : Grouped(sources) + " sources";
  if (query.direction == client::Direction::kIn) text += ", against the edges";
  if (query.direction == client::Direction::kBoth) text += ", both ways";
  return text;
}

std::string DescribeTarget(const Search& search) {
  const std::optional<uint32_t>& max_depth = search.arguments.query.max_depth;
  if (const std::optional<uint32_t>& distance = search.result.target_distance) {
    return "is " + Count(*distance, "hop", "hops") + " away";
  }
  if (search.result.truncated) return "was not reached within the budget, but may be reachable";
  return max_depth ? "is not within " + Count(*max_depth, "hop", "hops") : "is unreachable";
}

uint64_t TotalBytes(const client::GraphInfo& graph) {
  uint64_t bytes = 0;
  for (const client::ShardInfo& shard : graph.shards) bytes += shard.bytes;
  return bytes;
}

std::string FeatureTable(std::span<const client::FeatureInfo> features) {
  std::vector<Row> rows = {{"Features", "Type", "Shape"}};
  for (const client::FeatureInfo& matrix : features) {
    rows.push_back({matrix.name, std::string(NameOf(matrix.dtype)), FormatShape(matrix.shape)});
  }
  return Table("<<<", rows);
}

std::string FeatureNames(std::span<const client::FeatureInfo> features) {
  std::string names;
  for (const client::FeatureInfo& matrix : features) {
    names += (names.empty() ? "" : ", ") + matrix.name;
  }
  return names;
}

}  // namespace

std::string Count(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", Grouped(count), count == 1 ? one : many);
}

std::string FormatShape(const client::Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

std::string ToText(const Search& search) {
  const Arguments& arguments = search.arguments;
  const client::BfsResult& result = search.result;
  std::string text = Headline(search.graph) + '\n';
  text += fmt::format(
      "From {}: reached {} ({:.1f}%) within {}, in {:.2f} ms on {} ({})\n", DescribeStart(search),
      Count(result.reached, "vertex", "vertices"),
      100 * static_cast<double>(result.reached) / static_cast<double>(search.graph.vertices),
      Count(result.level_sizes.size() - 1, "hop", "hops"), result.elapsed_ms,
      search.server.devices.at(0).backend, Count(search.graph.shards.size(), "shard", "shards"));
  if (result.truncated) text += "Truncated: the next level would have passed --max-edges\n";
  if (arguments.query.target) {
    text += fmt::format("The target {} {}\n", Quote(std::get<std::string>(*arguments.query.target)),
                        DescribeTarget(search));
  }
  if (arguments.output) {
    text += fmt::format("Wrote {} to {}\n", Count(result.reached, "row", "rows"),
                        Quote(*arguments.output));
  }
  return text + '\n' + LevelChart(result.level_sizes);
}

std::string ToText(const Computation& computation) {
  const std::vector<client::DeviceInfo>& devices = computation.server.devices;
  return fmt::format(
      "Computed in {:.2f} ms on {} ({}), and {:.2f} ms with the transfer\nWrote {} {} to {}\n",
      computation.timing.elapsed_ms, devices.at(0).backend,
      Count(devices.size(), "shard", "shards"), computation.call_ms, NameOf(computation.dtype),
      FormatShape(computation.shape), Quote(*computation.arguments.output));
}

std::string ToText(const client::GraphInfo& graph) {
  std::vector<Row> rows = {{"Shard", "Vertices", "Out-edges", "Memory"}};
  for (const client::ShardInfo& shard : graph.shards) {
    rows.push_back({Grouped(rows.size() - 1), Grouped(shard.vertices), Grouped(shard.arcs),
                    FormatBytes(shard.bytes)});
  }
  std::string text =
      fmt::format("{} ({}), {} ids{}\n\n{}", Headline(graph), Count(graph.loops, "loop", "loops"),
                  graph.string_ids ? "string" : "integer", graph.weighted ? ", weighted" : "",
                  Table(">>>>", rows));
  if (!graph.features.empty()) text += '\n' + FeatureTable(graph.features);
  return text;
}

std::string ToText(std::span<const client::GraphInfo> graphs) {
  if (graphs.empty()) return "No graphs are loaded. Add one with `hopwave load NAME FILE`.\n";
  std::vector<Row> rows = {
      {"Graph", "Vertices", "Edges", "Kind", "Ids", "Memory", "Weighted", "Features"}};
  for (const client::GraphInfo& graph : graphs) {
    rows.push_back({graph.name, Grouped(graph.vertices), Grouped(graph.edges),
                    graph.undirected ? "undirected" : "directed",
                    graph.string_ids ? "string" : "integer", FormatBytes(TotalBytes(graph)),
                    graph.weighted ? "yes" : "no", FeatureNames(graph.features)});
  }
  return Table("<>><<><<", rows);
}

std::string ToText(const client::ServerInfo& server) {
  std::vector<Row> rows = {{"Rank", "Device", "Threads", "Memory", "Name"}};
  for (const client::DeviceInfo& device : server.devices) {
    rows.push_back({Grouped(rows.size() - 1), fmt::format("{} {}", device.backend, device.ordinal),
                    Grouped(device.threads), FormatBytes(device.memory_bytes), device.name});
  }
  return fmt::format("hopwave-server {}, using {} of its {} of host memory\n\n{}", server.version,
                     FormatBytes(server.memory_used_bytes), FormatBytes(server.memory_limit_bytes),
                     Table("><>><", rows));
}

std::string ToText(const Unloaded& unloaded) { return "Unloaded " + unloaded.graph + '\n'; }

}  // namespace hopwave::cli
