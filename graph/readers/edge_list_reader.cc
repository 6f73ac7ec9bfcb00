#include "graph/readers/edge_list_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "graph/edge_collector.h"
#include "graph/readers/integer_rows.h"
#include "graph/readers/matrix_market_reader.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/row.h"
#include "graph/readers/table_layout.h"

namespace hopwave {
namespace {

constexpr size_t kSampledRows = 1000;

bool IsWordByte(char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); }

// "7.0" or "7E+00", as a column of reals is saved. Taken as written, it would not be the id 7.
bool IsIntegerSavedAsReal(std::string_view id) {
  const size_t point = id.find('.');
  const bool zero_fraction = point != std::string_view::npos && id.ends_with('0') &&
                             id.find_first_not_of('0', point + 1) == std::string_view::npos;
  return (zero_fraction || id.find('+', 1) != std::string_view::npos) && IsNumber(id);
}

// "2,000" or "1 500 000". Spreadsheets write those spaces as no-break spaces.
bool HasThousandsSeparators(std::string_view text) {
  if (!absl::ascii_isdigit(text.front())) return false;
  const std::string id =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\u00a0", " "}, {"\u202f", " "}});
  if (id.size() < 5 || id.size() % 4 == 0) return false;
  for (size_t i = 0; i < id.size(); ++i) {
    const bool between_groups = (id.size() - i) % 4 == 0;
    if (between_groups ? id[i] != ',' && id[i] != ' ' : !absl::ascii_isdigit(id[i])) return false;
  }
  return true;
}

bool StartsWithSpreadsheetError(std::string_view line) {
  constexpr std::string_view kErrors[] = {"#N/A",    "#REF!", "#VALUE!", "#NAME?",
                                          "#DIV/0!", "#NUM!", "#NULL!"};
  return std::ranges::any_of(kErrors, [&](auto error) { return line.starts_with(error); });
}

// One letter a field: a number, or text.
std::string ShapeOf(const Row& row) {
  std::string shape;
  for (size_t i = 0; i < row.size(); ++i) shape += IsNumber(row[i]) ? 'n' : 't';
  return shape;
}

// The fields up to the last that is text, and at least the two ids.
size_t TextWidth(const Row& row) {
  size_t width = row.size();
  while (width > 2 && (row[width - 1].empty() || IsNumber(row[width - 1]))) --width;
  return width;
}

// A first row with text in it, which may be an edge, a header or a title.
struct DoubtfulRow {
  uint64_t line_number;
  std::string line;
  std::string from;
  std::string to;
  std::string shape;

  // Column names do not come back as ids, and are not numbers where the rows have numbers.
  bool IsVouchedForBy(const Row& row, const TableLayout& layout) const {
    const auto recurs = [&](const std::string& id) {
      return (row[layout.source_column] == id || row[layout.target_column] == id) && !IsNumber(id);
    };
    return recurs(from) || recurs(to) ||
           (shape.find('n') != std::string::npos && ShapeOf(row) == shape);
  }
};

class EdgeListReader {
 public:
  EdgeListReader(LineReader& lines, const ReadOptions& options)
      : lines_(lines), options_(options) {}

  EdgeList Read(Checkpoint checkpoint) && {
    while (const auto line = lines_.Next()) {
      if (IsRow(*line)) {
        ReadRow(*line);
      } else if (IsComment(*line)) {
        ReadComment(TrimBlanks(*line));
      }
      if (edges_.edge_count() > 0 && !layout_.weight_column && layout_.source_column == 0 &&
          layout_.target_column == 1) {
        TakeIntegerRows(lines_, layout_.separator, edges_);
      }
    }
    if (edges_.edge_count() == 0) {
      Fail(ErrorCode::kInvalidArgument,
           "the file holds no edges; write one \"source target\" row an edge");
    }
    if (doubtful_ && edges_.edge_count() > 1) RefuseDoubtfulRow();
    EdgeList graph = std::move(edges_).Finish(checkpoint);
    graph.weights = std::move(weights_);
    graph.undirected = undirected_;
    return graph;
  }

 private:
  void ReadComment(std::string_view comment) {
    if (IsMatrixMarketBanner(comment)) {
      Refuse("this starts a Matrix Market file, not an edge list; pass --format mtx");
    }
    if (rows_ == 0 && comment.starts_with('%')) {
      row_.Split(comment.substr(1), ' ');
      // KONECT's first line gives the graph's kind, and then the kind of its weights.
      if (row_[0] == "sym") undirected_ = true;
      if (row_[0] == "bip") {
        Refuse(
            "this is a bipartite KONECT file, in which one number names a different vertex in "
            "each column; give the two sides different ids and remove this line");
      }
    }
    if (StartsWithSpreadsheetError(comment)) {
      Refuse(fmt::format("{} starts with a spreadsheet's error value; correct or remove the row",
                         Quote(comment)));
    }
    if (comment.size() < 2 || !IsWordByte(comment[1]) || IsKnownHeader(comment)) return;
    if (has_text_ids_) {
      CheckTightComment(comment, lines_.number());
    } else if (edges_.edge_count() == 0) {
      tight_comment_ = comment;
      tight_comment_number_ = lines_.number();
    }
  }

  // Where ids are text, "#rust,#go" is as likely an edge as a comment.
  void CheckTightComment(std::string_view comment, uint64_t line_number) {
    Row row;
    if (!row.Split(comment, layout_.separator) || row.size() != layout_.width) return;
    lines_.Blame(line_number);
    Fail(ErrorCode::kInvalidArgument,
         "{} may be a comment or an edge; put a space after the {}, or the id in double quotes",
         Quote(comment), comment[0]);
  }

  void ReadRow(std::string_view line) {
    if (++rows_ == 1) Survey(line);
    if (rows_ <= layout_.heading_rows) return;
    if (!row_.Split(line, layout_.separator)) {
      Refuse(
          fmt::format("a quote in {} does not close at the end of its field; close it on the "
                      "same line, and double any quote inside",
                      Quote(line)));
    }
    // A run of separators leaves no value out, whereas "1,,0.5" under three columns does.
    if (row_.CountFilled() >= layout_.filled_width && !layout_.weight_column &&
        layout_.source_column + layout_.target_column == 1) {
      row_.DropEmptyFields();
    }
    const auto from = row_[layout_.source_column];
    const auto to = row_[layout_.target_column];
    if (from.empty() || to.empty()) {
      Refuse(
          fmt::format("{} lacks an id; give every row a source and a target, separated as in "
                      "the first row",
                      Quote(line)));
    }
    if (layout_.weight_column) ReadWeight(row_[*layout_.weight_column]);
    const auto from_integer = ParseIntegerId(from);
    const auto to_integer = ParseIntegerId(to);
    if (from_integer && to_integer) return edges_.AddEdge(*from_integer, *to_integer);
    CheckId(layout_.source_column);
    CheckId(layout_.target_column);
    if (!IsNumber(from) || !IsNumber(to)) CheckTextRow(line);
    edges_.AddEdge(from, to);
  }

  void ReadWeight(std::string_view text) {
    const auto weight = ParseNumber(text);
    if (!weight) {
      Refuse(fmt::format(
          "the weight {} is not a number; write it as 2, 0.5 or 1e-3, or pass --ignore-weights",
          Quote(text)));
    }
    AppendTo(weights_, *weight);
  }

  void Survey(std::string_view first_row) {
    std::vector<std::string_view> rows = {first_row};
    for (auto ahead = lines_.ahead(); !ahead.empty() && rows.size() < kSampledRows;) {
      if (const auto line = TakeLine(ahead); IsRow(line)) rows.push_back(line);
    }
    layout_ = FindLayout(rows, options_);
    if (!options_.format && !options_.columns.has_ends() && layout_.heading_rows == 0) {
      RefuseOtherText(rows, layout_.separator);
    }
  }

  // Any text can be an id, so a row that was split in the wrong places would pass unnoticed.
  void CheckTextRow(std::string_view line) {
    if (line == layout_.header) {
      Refuse("the header is repeated; remove this row, or quote its ids if it is an edge");
    }
    has_text_ids_ = true;
    if (edges_.edge_count() == 0) {
      NoteFirstRow(line);
    } else if (doubtful_ &&
               (layout_.heading_rows > 0 || doubtful_->IsVouchedForBy(row_, layout_))) {
      doubtful_.reset();
    }

    // Spaces cannot mark an empty field, so there even a shorter row is suspect.
    const size_t width = TextWidth(row_);
    if (width > layout_.width || (layout_.separator == ' ' && width < first_text_width_)) {
      Refuse(
          fmt::format("{} has another number of fields than the first row; put double quotes "
                      "around ids that hold the separator",
                      Quote(line)));
    }
  }

  void NoteFirstRow(std::string_view line) {
    if (!tight_comment_.empty()) CheckTightComment(tight_comment_, tight_comment_number_);
    first_text_width_ = TextWidth(row_);
    const std::string shape = ShapeOf(row_);
    const bool first_in_file = layout_.heading_rows == 0 && !options_.header;
    const bool below_skipped_row =
        layout_.heading_rows > 0 && !layout_.known_header && shape.find('n') == std::string::npos;
    if (first_in_file || below_skipped_row) {
      doubtful_ = {lines_.number(), std::string(line), std::string(row_[layout_.source_column]),
                   std::string(row_[layout_.target_column]), shape};
    }
  }

  void CheckId(size_t column) const {
    const std::string_view id = row_[column];
    if (std::ranges::any_of(id, [](char c) { return absl::ascii_iscntrl(c); })) {
      Refuse(
          fmt::format("the id {} holds a control character; remove it, and use one separator "
                      "throughout",
                      Quote(id)));
    }
    if (row_.quoted(column)) return;
    if (IsIntegerSavedAsReal(id) || HasThousandsSeparators(id)) {
      Refuse(
          fmt::format("the id {} is a formatted number; save the ids as plain digits, or "
                      "put them in double quotes to keep them as text",
                      Quote(id)));
    }
    // Arrows, rules under a header and dashes for nothing; "1: 2 3"; a second kind of separator.
    if (std::ranges::none_of(id, IsWordByte) || (row_.separator() == ' ' && id.ends_with(':')) ||
        id.find_first_of(",;") == 0 || id.ends_with(',') || id.ends_with(';')) {
      Refuse(
          fmt::format("{} seems to be a filler or to hold a separator; remove that, or put it in "
                      "double quotes if it is an id",
                      Quote(id)));
    }
  }

  [[noreturn]] void RefuseDoubtfulRow() {
    lines_.Blame(doubtful_->line_number);
    Fail(ErrorCode::kInvalidArgument, "{} may be a header, a title or an edge; {}",
         Quote(doubtful_->line),
         options_.header ? "--header skips one row only, so put # before this one, or move it down "
                           "if it is an edge"
                         : "pass --header to skip it, or --no-header to read it as an edge");
  }

  // A title sets the wrong layout, and the first rows then fail in any number of ways.
  [[noreturn]] void Refuse(std::string_view message) const {
    const bool may_be_title =
        !options_.header && layout_.heading_rows == 0 && (rows_ == 1 || (rows_ == 2 && doubtful_));
    Fail(ErrorCode::kInvalidArgument, "{}{}", message,
         may_be_title ? " (if the first row is a title, pass --header to skip it)" : "");
  }

  LineReader& lines_;
  const ReadOptions& options_;
  TableLayout layout_;
  Row row_;
  EdgeCollector edges_;
  Chunks<double> weights_;
  uint64_t rows_ = 0;  // Of those that took the general path.
  bool has_text_ids_ = false;
  size_t first_text_width_ = 0;
  std::optional<DoubtfulRow> doubtful_;
  std::string tight_comment_;  // The last before the first edge, when the layout may be unknown.
  uint64_t tight_comment_number_ = 0;
  bool undirected_ = false;
};

}  // namespace

EdgeList ReadEdgeList(LineReader& lines, const ReadOptions& options, Checkpoint checkpoint) {
  return EdgeListReader(lines, options).Read(checkpoint);
}

}  // namespace hopwave
