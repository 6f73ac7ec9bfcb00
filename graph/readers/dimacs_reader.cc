#include "graph/readers/text_formats.h"

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/row.h"
#include "graph/weights.h"

namespace hopwave {
namespace {

bool IsStatement(std::string_view line) {
  return IsRow(line) && !TrimBlanks(line).starts_with('c');
}

bool IsProblem(const Row& row) {
  return row[0] == "p" && row.size() == 4 && ParseIndex(row[2]).value_or(-1) >= 0 &&
         ParseIndex(row[3]).value_or(-1) >= 0;
}

}  // namespace

bool StartsAsDimacs(std::string_view lines) {
  Row row;
  while (!lines.empty()) {
    const std::string_view line = TakeLine(lines);
    if (IsStatement(line)) return row.Split(line, ' ') && IsProblem(row);
  }
  return false;
}

EdgeList ReadDimacs(Input& input, bool ignore_weights) {
  Row row;
  const std::string_view problem = input.NextLine(IsStatement).value_or("");
  row.Split(problem, ' ');
  if (!IsProblem(row) || row[1] != "sp") {
    Fail(
        ErrorCode::kInvalidArgument,
        "{} is not the problem line of a DIMACS shortest-path file; write \"p sp\" and the numbers "
        "of vertices and arcs, or pass another --format",
        Quote(problem));
  }
  const uint64_t arcs = *ParseIndex(row[3]);
  EdgeCollector edges = CollectNumbered(*ParseIndex(row[2]), arcs, input.store());

  Chunks<double> weights(input.store());
  while (const auto line = input.NextLine(IsStatement, edges.edge_count() < arcs)) {
    row.Split(*line, ' ');
    if (IsProblem(row) && edges.edge_count() < arcs) break;  // That of the next part.
    const auto from = ParseIndex(row[1]);
    const auto to = ParseIndex(row[2]);
    if (row[0] != "a" || row.size() != 4 || !from || !to) {
      Fail(ErrorCode::kInvalidArgument,
           "{} is not an arc; write \"a\", two vertices and a length, with spaces between",
           Quote(*line));
    }
    if (edges.edge_count() == arcs) RefuseSurplus("arcs", arcs);
    const double length = ParseValue(row[3]);
    edges.AddEdge(*from, *to);
    if (!ignore_weights) AppendWeight(length, weights);
  }
  if (edges.edge_count() < arcs) RefuseShortfall("arcs", arcs, edges.edge_count());
  EdgeList graph = std::move(edges).Finish();
  graph.weights = std::move(weights);
  return graph;
}

}  // namespace hopwave
