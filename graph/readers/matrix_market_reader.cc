#include "graph/readers/text_formats.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/edge_collector.h"
#include "graph/readers/integer_rows.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/row.h"
#include "graph/weights.h"

namespace hopwave {
namespace {

constexpr std::string_view kExampleBanner = "%%MatrixMarket matrix coordinate real general";

struct Banner {
  size_t values;  // In each entry.
  bool symmetric;
  bool skew;
};

struct Size {
  uint64_t vertices;
  uint64_t entries;
};

// In lower case, and without the percent signs, which some collections write only once.
std::string BannerWords(std::string_view line) {
  const size_t start = std::min(line.find_first_not_of("% \t"), line.size());
  return absl::AsciiStrToLower(std::string(line.substr(start)));
}

bool IsRowOrBanner(std::string_view line) { return IsRow(line) || IsMatrixMarketBanner(line); }

Banner ReadBanner(Input& input) {
  const auto line = input.NextLine(IsRowOrBanner);
  if (!line || IsRow(*line)) {
    Fail(ErrorCode::kInvalidArgument,
         "the Matrix Market banner is missing; start the file with a line such as \"{}\", or pass "
         "--format edgelist",
         kExampleBanner);
  }
  const std::string words = BannerWords(*line);
  Row row;
  row.Split(words, ' ');
  if (row[2] == "array") {
    Fail(ErrorCode::kInvalidArgument,
         "the matrix is a dense array; save it as a sparse matrix, in coordinate form");
  }
  const auto field = row[3];
  const auto symmetry = row[4];
  const bool one_value =
      field == "real" || field == "double" || field == "integer" || field == "unsigned-integer";
  const bool symmetric =
      symmetry == "symmetric" || symmetry == "skew-symmetric" || symmetry == "hermitian";
  if (row[1] != "matrix" || row[2] != "coordinate" ||
      !(one_value || field == "pattern" || field == "complex") ||
      !(symmetric || symmetry == "general")) {
    Fail(ErrorCode::kInvalidArgument,
         "the banner {} is not understood; write \"%%MatrixMarket matrix coordinate\", then real, "
         "integer, complex or pattern, then general, symmetric, skew-symmetric or hermitian",
         Quote(*line));
  }
  return {one_value ? 1U : field == "complex" ? 2U : 0U, symmetric, symmetry == "skew-symmetric"};
}

Size ReadSize(Input& input) {
  const std::string_view line = input.NextLine(IsRowOrBanner).value_or("");
  Row row;
  row.Split(line, ' ');
  const int64_t rows = ParseIndex(row[0]).value_or(-1);
  const int64_t columns = ParseIndex(row[1]).value_or(-1);
  const int64_t entries = ParseIndex(row[2]).value_or(-1);
  if (rows < 0 || columns < 0 || entries < 0 || row.size() != 3) {
    Fail(ErrorCode::kInvalidArgument,
         "{} is not the matrix's size; write its numbers of rows, columns and entries, with spaces "
         "between",
         Quote(line));
  }
  CheckSquare(rows, columns);
  return {static_cast<uint64_t>(rows), static_cast<uint64_t>(entries)};
}

// Returns the entry's last value, if it has one.
double ReadEntry(std::string_view line, size_t values, Row& row, EdgeCollector& edges) {
  row.Split(line, ' ');
  const auto from = ParseIndex(row[0]);
  const auto to = ParseIndex(row[1]);
  if (!from || !to) {
    Fail(ErrorCode::kInvalidArgument,
         "{} is not an entry; start it with a row and a column, as whole numbers with a space "
         "between",
         Quote(line));
  }
  double value = 0;
  for (size_t i = 2; i < 2 + values; ++i) {
    if (i >= row.size()) {
      Fail(ErrorCode::kInvalidArgument,
           "the entry {} lacks a value; add it, or change the banner's field", Quote(line));
    }
    value = ParseValue(row[i]);
  }
  edges.AddEdge(*from, *to);
  return value;
}

}  // namespace

bool IsMatrixMarketBanner(std::string_view line) {
  return TrimBlanks(line).starts_with('%') && BannerWords(line).starts_with("matrixmarket");
}

EdgeList ReadMatrixMarket(Input& input, bool ignore_weights) {
  const Banner banner = ReadBanner(input);
  const Size size = ReadSize(input);
  EdgeCollector edges = CollectNumbered(size.vertices, size.entries, input.store());

  const bool weighted = banner.values == 1 && !ignore_weights;
  Chunks<double> weights(input.store());
  Row row;
  while (const auto line = input.NextLine(IsRowOrBanner, edges.edge_count() < size.entries)) {
    if (edges.edge_count() == size.entries) RefuseSurplus("entries", size.entries);
    if (IsComment(*line)) break;  // The banner of the next part.
    const double value = ReadEntry(*line, banner.values, row, edges);
    if (weighted) AppendWeight(value, weights);
    if (banner.values == 0) TakeIntegerRows(input.lines(), ' ', edges, size.entries);
  }
  if (edges.edge_count() < size.entries) {
    RefuseShortfall("entries", size.entries, edges.edge_count());
  }
  EdgeList graph = std::move(edges).Finish();
  graph.weights = std::move(weights);
  graph.undirected = banner.symmetric;
  graph.skew = banner.skew;
  return graph;
}

}  // namespace hopwave
