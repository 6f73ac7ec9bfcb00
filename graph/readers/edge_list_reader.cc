#include "graph/readers/text_formats.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/comments.h"
#include "graph/readers/doubtful_row.h"
#include "graph/readers/id_checks.h"
#include "graph/readers/integer_rows.h"
#include "graph/readers/kept_columns.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/odd_rows.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/preamble.h"
#include "graph/readers/row.h"
#include "graph/readers/table_layout.h"
#include "graph/readers/weight_parser.h"
#include "graph/readers/whole_reals.h"
#include "graph/spellings.h"
#include "graph/type_collector.h"

namespace hopwave {
namespace {

// The fields up to the last that is text, and at least the two ids.
size_t TextWidth(const Row& row) {
  size_t width = row.size();
  while (width > 2 && (row[width - 1].empty() || IsNumber(row[width - 1]))) --width;
  return width;
}

Comments::Table EdgeTable(const ReadOptions& options) {
  return {"an edge", [&](const Row& names) { return IsKnownHeader(names, options); },
          [&](const Row& names, Rows below) { return IsCommentedHeader(names, below, options); },
          options.delimiter};
}

struct NotedRow {
  Location place;
  std::string line;
};

class EdgeListReader {
 public:
  EdgeListReader(Input& input, EdgeCollector edges, const ReadOptions& options)
      : input_(input),
        options_(options),
        comments_(input, EdgeTable(options)),
        edges_(std::move(edges)) {}

  EdgeList Read() && {
    do {
      ReadPart();
    } while (input_.NextFile());
    const uint64_t rows = edges_.edge_count() + input_.report().incomplete_rows;
    if (rows < preamble_.edges) RefuseShortfall("edges", preamble_.edges, rows);
    // A lone row may be the header of an export that came out empty.
    if (doubtful_ && (edges_.edge_count() > 1 || !(options_.header || doubtful_->has_number()))) {
      RefuseDoubtfulRow();
    }
    const bool may_have_odd_rows = edges_.list() == nullptr && !options_.lists_pairs;
    EdgeList graph = std::move(edges_).Finish([this] { input_.CheckIn(); });
    whole_reals_.RefuseTwoSpellings(graph.ids);
    if (may_have_odd_rows) RefuseOddRows(graph);
    graph.columns = names_;
    graph.weights = std::move(weights_);
    input_.Blame(input_.whole());  // A column is judged by all its values.
    graph.edge_columns = std::move(kept_).Finish([this] { input_.CheckIn(); });
    input_.Blame(std::nullopt);
    std::move(types_).AttachTo(graph);
    graph.undirected = undirected_.value_or(preamble_.undirected);
    return graph;
  }

 private:
  void ReadPart() {
    rows_ = 0;
    comments_.StartFile();
    LineReader& lines = input_.lines();
    while (const auto line = lines.Next()) {
      const bool may_head = rows_ == 0 && options_.header != false;
      if (IsRow(*line)) {
        ReadRow(*line);
      } else if (const auto header = may_head ? comments_.AsHeader(*line) : std::nullopt) {
        ReadRow(*header);
      } else {
        input_.Skip(IsComment(*line));
        if (IsComment(*line)) ReadComment(TrimBlanks(*line));
      }
      if (rows_ > layout_.heading_rows && layout_.columns.plain() && first_row_) {
        TakeIntegerRows(lines, layout_.separator, edges_);
      }
    }
    if (rows_ == 0) comments_.StartRows(layout_.separator, layout_.width, /*below_header=*/false);
  }

  void ReadComment(std::string_view comment) {
    if (IsMatrixMarketBanner(comment)) {
      Refuse("this starts a Matrix Market file, not an edge list; pass --format mtx");
    }
    if (rows_ == 0) preamble_.Read(comment);
    comments_.Skip(comment);
  }

  void ReadRow(std::string_view line) {
    if (++rows_ == 1) Survey(line);
    if (rows_ == std::max<size_t>(layout_.heading_rows, 1)) {
      comments_.StartRows(layout_.separator, layout_.width, layout_.heading_rows > 0);
    }
    if (rows_ <= layout_.heading_rows) return;
    if (!row_.Split(line, layout_.separator)) Refuse(DescribeOpenQuote(line));
    const Columns& columns = layout_.columns;
    // A run of separators leaves no value out, whereas "1,,0.5" under three columns does.
    if (layout_.padded && !columns.weight && !columns.type && !columns.direction &&
        columns.kept.empty() && columns.source + columns.target == 1 &&
        row_.CountFilled() >= layout_.filled_width) {
      row_.DropEmptyFields();
    }
    if (!IsComplete(line)) return;
    if (!first_row_) first_row_ = {input_.place(), std::string(line)};
    const auto from_integer = ParseIntegerId(row_[columns.source]);
    const auto to_integer = ParseIntegerId(row_[columns.target]);
    if (!from_integer || !to_integer || !columns.plain()) CheckStrayFields(line);
    if (columns.weight) weights_.Append(weight_parser_.Parse(row_[*columns.weight]));
    if (columns.type) ReadType(*columns.type);
    if (columns.direction) ReadDirection(row_[*columns.direction]);
    kept_.ForEach([&](size_t at, TextColumn& column) {
      IsMissing(row_, at) ? column.AddMissing(row_[at]) : column.Add(Text(at));
    });
    if (from_integer && to_integer) return edges_.AddEdge(*from_integer, *to_integer);
    const std::string_view from = ReadId(columns.source);
    const std::string_view to = ReadId(columns.target);
    if (!IsNumber(from) || !IsNumber(to)) CheckTextRow(line);
    edges_.AddEdge(from, to);
  }

  // Counts a row that is not, or refuses it.
  bool IsComplete(std::string_view line) {
    const Columns& columns = layout_.columns;
    const bool has_ends = !IsMissing(row_, columns.source) && !IsMissing(row_, columns.target);
    const bool has_weight = !columns.weight || !IsMissing(row_, *columns.weight);
    if (has_ends && has_weight && columns.type.value_or(0) < row_.size()) return true;
    const bool split_otherwise =
        row_.size() == 1 && row_[0].find_first_of("\t|;,") != std::string_view::npos;
    if (options_.skip_incomplete && !split_otherwise) {
      ++input_.report().incomplete_rows;
      return false;
    }
    const char* const skip =
        options_.lists_pairs || split_otherwise ? "" : ", or pass --skip-incomplete";
    if (has_ends && has_weight) {
      Refuse(fmt::format("{} lacks a type; add it, or pass --ignore-types{}", Quote(line), skip));
    }
    if (has_ends) {
      Refuse(fmt::format("the weight in {} is missing; fill it in, or pass --ignore-weights{}",
                         Quote(line), skip));
    }
    const std::string_view mark =
        row_[IsMissing(row_, columns.source) ? columns.source : columns.target];
    Refuse(mark.empty() ? fmt::format("{} lacks an id; give every row a source and a target, "
                                      "separated as in the first row{}",
                                      Quote(line), skip)
                        : fmt::format("{} lacks an id, since {} stands for a missing one; put it "
                                      "in double quotes if it is an id{}",
                                      Quote(line), Quote(mark), skip));
  }

  // Under a header that is not quoted, quotes are put where they matter, as in our own files.
  bool QuotesMatter(size_t column) const {
    return row_.quoted(column) && !layout_.header.starts_with('"');
  }

  std::string_view Text(size_t column) const {
    return QuotesMatter(column) && !layout_.header.empty() ? Unguarded(row_[column]) : row_[column];
  }

  void ReadDirection(std::string_view text) {
    const std::optional<bool> undirected = IsUndirected(text);
    if (!undirected || undirected_.value_or(*undirected) != undirected) {
      Refuse(fmt::format(
          "this edge's Type is {}, unlike those above, and a graph is directed or undirected as a "
          "whole; list each undirected edge both ways round, or keep the column with --type-column",
          Quote(text)));
    }
    undirected_ = undirected;
  }

  // "0,5", "1,000" and "Lee, Ann" each push a value out past the header's last column.
  void CheckStrayFields(std::string_view line) const {
    const bool matters = layout_.separator == ',' || !layout_.columns.kept.empty();
    if (layout_.names.empty() || !matters || IsNumber(layout_.names.back())) return;
    for (size_t column = layout_.names.size(); column < row_.size(); ++column) {
      if (row_[column].empty()) continue;
      Refuse(
          fmt::format("{} has more fields than the header; put double quotes around text that "
                      "holds {}, write numbers with none, or name every column",
                      Quote(line), layout_.separator == ',' ? "a comma" : "the separator"));
    }
  }

  void ReadType(size_t column) {
    if (const auto error = Caught(ErrorCode::kInvalidArgument, [&] { types_.Add(Text(column)); })) {
      Fail(error->code(), "{}, or pass --ignore-types", error->what());
    }
  }

  void Survey(std::string_view first_row) {
    const std::vector<std::string_view> rows = SampleRows(first_row, input_.lines().ahead());
    ReadReport& report = input_.report();
    if (std::exchange(surveyed_, true)) {
      layout_ = FindLaterLayout(rows, layout_, options_);
    } else {
      layout_ = FindLayout(rows, options_);
      if (options_.format == FileFormat::kDetect && !options_.columns.has_ends() &&
          layout_.heading_rows == 0) {
        RefuseOtherText(rows, layout_.separator);
      }
      report.delimiter = layout_.separator;
      report.has_header = layout_.heading_rows > 0;
      report.columns = DescribeColumns(layout_);
      names_ = layout_.columns.Named(report.columns);
    }
    kept_.StartPart(layout_.columns.kept, layout_.separator);
    if (layout_.heading_rows > 0) report.title_rows += layout_.heading_rows - 1;
  }

  // Any text can be an id, so a row that was split in the wrong places would pass unnoticed.
  void CheckTextRow(std::string_view line) {
    if (line == layout_.header) {
      Refuse("the header is repeated; remove this row, or quote its ids if it is an edge");
    }
    comments_.NoteTextId();
    NoteTotals(line);
    if (edges_.edge_count() == 0) {
      NoteFirstRow(line);
    } else if (rows_ == 1 && !has_text_ids_ && !options_.header.has_value()) {
      Doubt(line, "put # before it, or pass --no-header to read it as an edge");
    } else if (rows_ == 1 && !has_text_ids_ && *options_.header) {
      Doubt(line, "give every part the same header, or move this row down if it is an edge");
    } else if (doubtful_ && doubtful_->IsVouchedForBy(row_, layout_.columns)) {
      doubtful_.reset();
    }
    has_text_ids_ = true;

    // Spaces cannot mark an empty field, so there even a shorter row is suspect.
    const size_t width = TextWidth(row_);
    if (row_.size() == layout_.names.size()) return;
    if (width > layout_.width || (layout_.separator == ' ' && width < first_text_width_)) {
      Refuse(
          fmt::format("{} has another number of fields than the first row; put double quotes "
                      "around ids that hold the separator",
                      Quote(line)));
    }
  }

  // Only a row that follows integers, or that has a label, can turn out to be one of totals.
  void NoteTotals(std::string_view line) {
    const size_t source = layout_.columns.source;
    const bool labelled =
        IsLabelOfTotals(row_[source]) || IsLabelOfTotals(row_[layout_.columns.target]);
    if (has_text_ids_ && !labelled) return;
    last_text_row_.reset();
    if (!QuotesMatter(source)) last_text_row_ = {input_.place(), std::string(line)};
    if (labelled && last_text_row_ && !has_text_ids_ && edges_.edge_count() > 0 &&
        edges_.list() == nullptr && !options_.lists_pairs)
      RefuseTotals();
  }

  void RefuseOddRows(const EdgeList& graph) {
    const bool settled = options_.header == false || !first_row_ ||
                         (!layout_.header.empty() && StartsWithNumber(first_row_->line));
    if (settled || !FirstEdgeStandsApart(graph)) {
      if (last_text_row_ && LastEdgeStandsApart(graph)) RefuseTotals();
      return;
    }
    input_.Blame(first_row_->place);
    Fail(ErrorCode::kInvalidArgument, "{} may be a header, a title or an edge; {}",
         Quote(first_row_->line),
         layout_.header.empty() ? "pass --header to skip it, or --no-header to read it as an edge"
                                : "put # before it, or move it down if it is an edge");
  }

  [[noreturn]] void RefuseTotals() {
    input_.Blame(last_text_row_->place);
    Fail(ErrorCode::kInvalidArgument,
         "{} is unlike the rows above it, and may be a row of totals; remove it or, if it is an "
         "edge, move it to the top",
         Quote(last_text_row_->line));
  }

  void NoteFirstRow(std::string_view line) {
    first_text_width_ = TextWidth(row_);
    if (layout_.header.empty() && !options_.header) {
      Doubt(line, "pass --header to skip it, or --no-header to read it as an edge");
    } else if (!layout_.header.empty() && layout_.names.empty() &&
               ShapeOf(row_).find('n') == std::string::npos) {
      Doubt(line,
            "--header skips one row only, so put # before this one, or move it down if it is an "
            "edge");
    }
  }

  // A vertex list settles the doubt at once.
  void Doubt(std::string_view line, std::string_view remedy) {
    const IdMap* list = edges_.list();
    for (const size_t column : {layout_.columns.source, layout_.columns.target}) {
      if (list == nullptr || list->Find(row_[column])) continue;
      Fail(ErrorCode::kInvalidArgument,
           "the id {} is not in the vertex list; add it there, or if {} is a header, pass --header",
           Quote(row_[column]), Quote(line));
    }
    if (list != nullptr) return;
    doubtful_ = {input_.place(),
                 std::string(line),
                 std::string(row_[layout_.columns.source]),
                 std::string(row_[layout_.columns.target]),
                 ShapeOf(row_),
                 remedy};
  }

  std::string_view ReadId(size_t column) {
    if (const auto fault = FindIdFault(row_, column)) Refuse(*fault);
    return row_.quoted(column) ? Text(column) : whole_reals_.Read(row_[column]);
  }

  [[noreturn]] void RefuseDoubtfulRow() {
    input_.Blame(doubtful_->place);
    Fail(ErrorCode::kInvalidArgument, "{} may be a header, a title or an edge; {}",
         Quote(doubtful_->line), doubtful_->remedy);
  }

  // A title sets the wrong layout, and the first rows then fail in any number of ways.
  [[noreturn]] void Refuse(std::string_view message) const {
    const bool may_be_title =
        !options_.header && layout_.heading_rows == 0 && (rows_ == 1 || (rows_ == 2 && doubtful_));
    const bool skipped_a_title =
        !layout_.header.empty() && layout_.names.empty() && rows_ <= kMostTitles;
    Fail(ErrorCode::kInvalidArgument, "{}{}", message,
         skipped_a_title ? " (--header skips one row only, so put # before each title)"
         : may_be_title
             ? " (if the first row is a title, put # before it; pass --header if there is a header)"
             : "");
  }

  Input& input_;
  const ReadOptions& options_;
  TableLayout layout_;
  Comments comments_;
  Row row_;
  EdgeCollector edges_;
  Chunks<double> weights_{input_.store()};
  TypeCollector types_{input_.store()};
  KeptValues kept_{options_};
  bool surveyed_ = false;
  uint64_t rows_ = 0;  // Of those in this part that took the general path.
  bool has_text_ids_ = false;
  Preamble preamble_;
  size_t first_text_width_ = 0;
  std::optional<DoubtfulRow> doubtful_;
  WholeReals whole_reals_{input_, options_.skip_incomplete};
  std::optional<bool> undirected_;
  std::optional<NotedRow> first_row_;
  std::optional<NotedRow> last_text_row_;  // Unless its quotes vouch for it.
  ColumnNames names_;
  WeightParser weight_parser_;
};

}  // namespace

EdgeList ReadEdgeList(Input& input, EdgeCollector edges, const ReadOptions& options) {
  return EdgeListReader(input, std::move(edges), options).Read();
}

}  // namespace hopwave
