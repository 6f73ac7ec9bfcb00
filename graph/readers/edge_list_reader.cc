#include "graph/readers/edge_list_reader.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/comments.h"
#include "graph/readers/id_checks.h"
#include "graph/readers/integer_rows.h"
#include "graph/readers/matrix_market_reader.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/row.h"
#include "graph/readers/table_layout.h"
#include "graph/type_collector.h"

namespace hopwave {
namespace {

// A column of reals shows among this many of its ids.
constexpr size_t kMostWholeReals = 4096;

// One letter a field: a year, another number, or text.
std::string ShapeOf(const Row& row) {
  std::string shape;
  for (size_t i = 0; i < row.size(); ++i)
    shape += IsYear(row[i]) ? 'y' : IsNumber(row[i]) ? 'n' : 't';
  return shape;
}

// Whether rows are read as they would be under no header.
bool IsPlain(const Columns& columns) {
  return !columns.weight && !columns.type && columns.source == 0 && columns.target == 1;
}

// The fields up to the last that is text, and at least the two ids.
size_t TextWidth(const Row& row) {
  size_t width = row.size();
  while (width > 2 && (row[width - 1].empty() || IsNumber(row[width - 1]))) --width;
  return width;
}

constexpr Comments::Table kEdgeTable = {
    .row_is = "an edge",
    .is_header = [](const Row& names) { return FindEdgeColumns(names).has_value(); },
    .needs_header =
        [](const Row& names) { return !IsPlain(FindEdgeColumns(names).value_or(Columns())); }};

// A first row with text in it, which may be an edge, a header or a title.
struct DoubtfulRow {
  Place place;
  std::string line;
  std::string from;
  std::string to;
  std::string shape;
  std::string_view remedy;

  // Column names do not come back as ids, and are not numbers where the rows have numbers.
  bool IsVouchedForBy(const Row& row, const Columns& columns) const {
    const auto recurs = [&](const std::string& id) {
      return (row[columns.source] == id || row[columns.target] == id) && !IsNumber(id);
    };
    return recurs(from) || recurs(to) || (has_number() && ShapeOf(row) == shape);
  }

  bool has_number() const { return shape.find('n') != std::string::npos; }
};

class EdgeListReader {
 public:
  EdgeListReader(Input& input, EdgeCollector edges, const ReadOptions& options)
      : input_(input), options_(options), comments_(input, kEdgeTable), edges_(std::move(edges)) {}

  EdgeList Read() && {
    do {
      ReadPart();
    } while (input_.NextFile());
    if (edges_.edge_count() < declared_edges_) {
      RefuseShortfall("edges", declared_edges_, edges_.edge_count());
    }
    // A lone row may be the header of an export that came out empty.
    if (doubtful_ && (edges_.edge_count() > 1 || !(options_.header || doubtful_->has_number()))) {
      RefuseDoubtfulRow();
    }
    EdgeList graph = std::move(edges_).Finish([this] { input_.CheckIn(); });
    RefuseTwoSpellings(graph.ids);
    graph.weights = std::move(weights_);
    std::move(types_).AttachTo(graph);
    graph.undirected = undirected_;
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
      if (rows_ > layout_.heading_rows && IsPlain(layout_.columns)) {
        TakeIntegerRows(lines, layout_.separator, edges_);
      }
    }
    if (rows_ == 0) comments_.StartRows(layout_.separator, layout_.width, /*below_header=*/false);
  }

  void ReadComment(std::string_view comment) {
    if (IsMatrixMarketBanner(comment)) {
      Refuse("this starts a Matrix Market file, not an edge list; pass --format mtx");
    }
    if (rows_ == 0) {
      row_.Split(comment.substr(1), ' ');
      comment.starts_with('%') ? ReadKonectComment() : ReadSnapComment();
    }
    comments_.Skip(comment);
  }

  // "% sym unweighted" gives the kinds of the graph and its weights, and then "% 8 5 5" may count
  // its edges and vertices. Under "positive", one row may stand for several edges.
  void ReadKonectComment() {
    if (konect_count_follows_ && row_.size() == 3) DeclareEdges(row_[0]);
    konect_count_follows_ = (row_[0] == "sym" || row_[0] == "asym") && row_[1] != "positive";
    if (row_[0] == "sym") undirected_ = true;
    if (row_[0] == "bip") {
      Refuse(
          "this is a bipartite KONECT file, in which one number names a different vertex in "
          "each column; give the two sides different ids and remove this line");
    }
  }

  // "# Nodes: 5 Edges: 8". Some of SNAP's files list each of those edges both ways round.
  void ReadSnapComment() {
    if (row_.size() == 4 && row_[0] == "Nodes:" && row_[2] == "Edges:") DeclareEdges(row_[3]);
  }

  void DeclareEdges(std::string_view count) {
    declared_edges_ = std::max<int64_t>(ParseIntegerId(count).value_or(0), 0);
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
    if (!columns.weight && !columns.type && columns.source + columns.target == 1 &&
        row_.CountFilled() >= layout_.filled_width) {
      row_.DropEmptyFields();
    }
    const auto from = row_[columns.source];
    const auto to = row_[columns.target];
    if (from.empty() || to.empty()) {
      Refuse(
          fmt::format("{} lacks an id; give every row a source and a target, separated as in "
                      "the first row",
                      Quote(line)));
    }
    const auto from_integer = ParseIntegerId(from);
    const auto to_integer = ParseIntegerId(to);
    if (!from_integer || !to_integer || columns.weight || columns.type) CheckStrayCommas(line);
    if (columns.weight) ReadWeight(row_[*columns.weight]);
    if (columns.type) ReadType(line, *columns.type);
    if (from_integer && to_integer) return edges_.AddEdge(*from_integer, *to_integer);
    CheckId(columns.source);
    CheckId(columns.target);
    if (!IsNumber(from) || !IsNumber(to)) CheckTextRow(line);
    edges_.AddEdge(from, to);
  }

  // "0,5", "1,000" and "Lee, Ann" each push a value out past the header's last column.
  void CheckStrayCommas(std::string_view line) const {
    if (!layout_.known_header || layout_.separator != ',') return;
    for (size_t column = layout_.width; column < row_.size(); ++column) {
      if (row_[column].empty()) continue;
      Refuse(
          fmt::format("{} has more fields than the header; put double quotes around text that "
                      "holds a comma, write numbers with none, or name every column",
                      Quote(line)));
    }
  }

  void ReadWeight(std::string_view text) {
    const auto weight = ParseNumber(text);
    if (!weight) {
      Refuse(fmt::format(
          "the weight {} is not a number; write it as 2, 0.5 or 1e-3, or pass --ignore-weights",
          Quote(text)));
    }
    weights_.Append(*weight);
  }

  void ReadType(std::string_view line, size_t column) {
    if (column >= row_.size()) {
      Refuse(fmt::format("{} lacks a type; add it, or pass --ignore-types", Quote(line)));
    }
    try {
      types_.Add(row_[column]);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidArgument) throw;
      Fail(ErrorCode::kInvalidArgument, "{}, or pass --ignore-types", error.what());
    }
  }

  void Survey(std::string_view first_row) {
    const std::vector<std::string_view> rows = SampleRows(first_row, input_.lines().ahead());
    ReadReport& report = input_.report();
    if (std::exchange(surveyed_, true)) {
      layout_ = FindLaterLayout(rows, layout_, options_);
    } else {
      layout_ = FindLayout(rows, options_);
      if (!options_.format && !options_.columns.has_ends() && layout_.heading_rows == 0) {
        RefuseOtherText(rows, layout_.separator);
      }
      report.delimiter = layout_.separator;
      report.header = layout_.heading_rows > 0;
      report.columns = DescribeColumns(layout_);
    }
    if (layout_.heading_rows > 0) report.title_rows += layout_.heading_rows - 1;
  }

  // Any text can be an id, so a row that was split in the wrong places would pass unnoticed.
  void CheckTextRow(std::string_view line) {
    if (line == layout_.header) {
      Refuse("the header is repeated; remove this row, or quote its ids if it is an edge");
    }
    comments_.NoteTextId();
    if (edges_.edge_count() == 0) {
      NoteFirstRow(line);
    } else if (rows_ == 1 && !has_text_ids_ && !options_.header.has_value()) {
      Doubt(line, "put # before it, or pass --no-header to read it as an edge");
    } else if (rows_ == 1 && !has_text_ids_ && *options_.header) {
      Doubt(line, "give every part the same header, or move this row down if it is an edge");
    } else if (doubtful_ &&
               (layout_.heading_rows > 0 || doubtful_->IsVouchedForBy(row_, layout_.columns))) {
      doubtful_.reset();
    }
    has_text_ids_ = true;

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
    first_text_width_ = TextWidth(row_);
    if (layout_.header.empty() && !options_.header) {
      Doubt(line, "pass --header to skip it, or --no-header to read it as an edge");
    } else if (!layout_.header.empty() && !layout_.known_header &&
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

  void CheckId(size_t column) {
    if (const auto fault = FindIdFault(row_, column)) Refuse(*fault);
    if (!row_.quoted(column) && whole_reals_.size() < kMostWholeReals &&
        !IntegerPartOfWholeReal(row_[column]).empty()) {
      whole_reals_.try_emplace(std::string(row_[column]), input_.place());
    }
  }

  // One missing value makes pandas write a column as reals, which would split every vertex in two.
  void RefuseTwoSpellings(const IdMap& ids) {
    for (const auto& [id, place] : whole_reals_) {
      if (!ids.Find(IntegerPartOfWholeReal(id))) continue;
      input_.Blame(place);
      Fail(ErrorCode::kInvalidArgument,
           "the id {} is a formatted number, and {} is an id too; save the ids as plain digits, or "
           "put it in double quotes if the two differ",
           Quote(id), IntegerPartOfWholeReal(id));
    }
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
    Fail(ErrorCode::kInvalidArgument, "{}{}", message,
         may_be_title
             ? " (if the first row is a title, put # before it; pass --header if there is a header)"
             : "");
  }

  Input& input_;
  const ReadOptions& options_;
  TableLayout layout_;
  Comments comments_;
  Row row_;
  EdgeCollector edges_;
  Chunks<double> weights_;
  TypeCollector types_;
  bool surveyed_ = false;
  uint64_t rows_ = 0;  // Of those in this part that took the general path.
  bool has_text_ids_ = false;
  uint64_t declared_edges_ = 0;
  size_t first_text_width_ = 0;
  std::optional<DoubtfulRow> doubtful_;
  bool konect_count_follows_ = false;
  std::map<std::string, Place> whole_reals_;
  bool undirected_ = false;
};

}  // namespace

EdgeList ReadEdgeList(Input& input, EdgeCollector edges, const ReadOptions& options) {
  return EdgeListReader(input, std::move(edges), options).Read();
}

}  // namespace hopwave
