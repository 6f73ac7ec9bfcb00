#include "graph/readers/odd_rows.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"
#include "graph/spellings.h"

namespace hopwave {
namespace {

std::string_view TextAt(const EdgeList& graph, uint32_t position) {
  return std::get<std::string_view>(graph.ids.IdAt(Position{position}));
}

bool IsIntegerAt(const EdgeList& graph, uint32_t position) {
  return ParseIntegerId(TextAt(graph, position)).has_value();
}

Edge FirstEdge(const EdgeList& graph) { return graph.chunks[0].front(); }
Edge LastEdge(const EdgeList& graph) { return graph.chunks[graph.chunks.size() - 1].back(); }

// Whether holds(edge) for every edge but the one at `index`.
template <typename Holds>
bool AllBut(const EdgeList& graph, uint64_t index, Holds holds) {
  uint64_t at = 0;
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    if (!std::ranges::all_of(chunk, [&](Edge edge) { return at++ == index || holds(edge); }))
      return false;
  }
  return true;
}

bool MayHaveOddRows(const EdgeList& graph) {
  return graph.ids.has_string_ids() && graph.chunks.entries() > 1;
}

}  // namespace

bool FirstEdgeStandsApart(const EdgeList& graph) {
  if (!MayHaveOddRows(graph)) return false;
  const Edge first = FirstEdge(graph);
  const auto has_integers = [&](Edge edge) {
    return IsIntegerAt(graph, edge.from) && IsIntegerAt(graph, edge.to);
  };
  const bool integers = has_integers(first);
  if (TextAt(graph, first.from) == "0" &&
      TextAt(graph, first.to) == "1") {  // As pandas names them.
    return AllBut(graph, 0, [&](Edge edge) { return !has_integers(edge); });
  }
  if (!integers && (IsNumber(TextAt(graph, first.from)) || IsNumber(TextAt(graph, first.to))))
    return false;
  return AllBut(graph, 0, [&](Edge edge) {
    const auto is_shared = [&](uint32_t end) { return end == first.from || end == first.to; };
    const bool numbers = IsNumber(TextAt(graph, edge.from)) && IsNumber(TextAt(graph, edge.to));
    return numbers != integers && !is_shared(edge.from) && !is_shared(edge.to);
  });
}

bool LastEdgeStandsApart(const EdgeList& graph) {
  if (!MayHaveOddRows(graph)) return false;
  const Edge last = LastEdge(graph);
  const uint64_t index = graph.chunks.entries() - 1;
  for (const auto& [label, other] : {std::pair(last.from, last.to), {last.to, last.from}}) {
    if (!IsLabelOfTotals(TextAt(graph, label)) || !IsNumber(TextAt(graph, other))) continue;
    return AllBut(graph, index, [=](Edge edge) { return edge.from != label && edge.to != label; });
  }
  return !IsNumber(TextAt(graph, last.from)) && AllBut(graph, index, [&](Edge edge) {
    return IsIntegerAt(graph, edge.from) && IsIntegerAt(graph, edge.to);
  });
}

bool IsLabelOfTotals(std::string_view id) {
  static constexpr absl::string_view kLabels[] = {"total", "totals", "grand total", "subtotal",
                                                  "sum"};
  if (id.ends_with(':')) id.remove_suffix(1);
  return std::ranges::any_of(kLabels, [&](absl::string_view label) {
    return id.size() == label.size() && absl::EqualsIgnoreCase({id.data(), id.size()}, label);
  });
}

void RefuseOddRows(const EdgeList& graph) {
  const auto refuse = [&](const char* which, Edge edge, const char* may_be) {
    Fail(ErrorCode::kInvalidArgument,
         "{} row, with {} and {}, is unlike the others and may be {}; remove it or, if it is an "
         "edge, give the columns as a pair of arrays",
         which, Quote(TextAt(graph, edge.from)), Quote(TextAt(graph, edge.to)), may_be);
  };
  if (LastEdgeStandsApart(graph)) refuse("the last", LastEdge(graph), "a row of totals");
  if (FirstEdgeStandsApart(graph)) refuse("the first", FirstEdge(graph), "a header");
  if (MayHaveOddRows(graph)) {
    const Edge first = FirstEdge(graph);
    const bool integers = IsIntegerAt(graph, first.from) && IsIntegerAt(graph, first.to);
    AllBut(graph, UINT64_MAX, [&](Edge edge) {
      const std::string_view from = TextAt(graph, edge.from);
      const std::string_view to = TextAt(graph, edge.to);
      if (from == graph.columns.source && to == graph.columns.target && !IsNumber(from)) {
        Fail(ErrorCode::kInvalidArgument, "the header is repeated among the rows; remove it there");
      }
      if (integers && (IsLabelOfTotals(from) || IsLabelOfTotals(to)))
        refuse("a", edge, "a row of totals");
      return true;
    });
  }
  for (uint32_t i = 0; graph.ids.has_string_ids() && i < graph.ids.size(); ++i) {
    const std::string_view integer = IntegerPartOfWholeReal(TextAt(graph, i));
    if (integer.empty() || !graph.ids.Find(integer)) continue;
    Fail(
        ErrorCode::kInvalidArgument,
        "the id {} is a formatted number, and {} is an id too; give the ids as plain digits or, if "
        "the two differ, as arrays",
        Quote(TextAt(graph, i)), integer);
  }
}

}  // namespace hopwave
