#include "graph/readers/table_layout.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/ids.h"
#include "graph/names.h"
#include "graph/readers/line_reader.h"

namespace hopwave {
namespace {

constexpr size_t kSampledRows = 1000;

// The first column that was chosen by name, or nothing.
std::string ChosenName(const ColumnChoice& columns) {
  for (const auto* column : {&columns.source, &columns.target, &columns.weight, &columns.type}) {
    if (!column->empty() && !ParseIntegerId(*column)) return *column;
  }
  return {};
}

// As written, or else in any letter case.
std::optional<size_t> FindName(const Row& names, const std::string& name) {
  for (const bool exact : {true, false}) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (exact ? names[i] == name : absl::EqualsIgnoreCase(std::string(names[i]), name)) return i;
    }
  }
  return std::nullopt;
}

// Where a column was chosen by `name`, a header is any row that has it.
std::optional<TableLayout> MatchHeader(std::string_view line, const std::string& name) {
  Row row;
  for (const char separator : kSeparators) {
    if (!row.Split(line, separator) || row.size() < 2) continue;
    const auto columns = FindEdgeColumns(row);
    if (name.empty() ? !columns : !FindName(row, name)) continue;
    return TableLayout{
        .separator = separator, .known_header = true, .columns = columns.value_or(Columns())};
  }
  return std::nullopt;
}

bool StartsWithTwoIntegers(std::string_view line, char separator) {
  Row row;
  row.Split(line, separator);
  return ParseIntegerId(row[0]) && ParseIntegerId(row[1]);
}

size_t CountFilled(std::string_view line, char separator) {
  Row row;
  row.Split(line, separator);
  return row.CountFilled();
}

// What is left of a row without its quoted text, trailing comment or NetworkX attributes.
std::string Skeleton(std::string_view line) {
  std::string skeleton;
  bool quoted = false;
  for (const char c : TrimBlanks(line)) {
    if (c == '"') quoted = !quoted;
    skeleton += quoted ? '"' : c;
  }
  return skeleton.substr(0, std::min(skeleton.find(" {"), skeleton.find(" # ")));
}

char ChooseSeparator(std::string_view line) {
  for (const char separator : {';', ','}) {
    if (StartsWithTwoIntegers(line, separator)) return separator;
  }
  const std::string skeleton = Skeleton(line);
  if (skeleton.find('\t') != std::string_view::npos) {
    Row row;
    row.Split(line, '\t');
    return row.separator();
  }
  const size_t comma = skeleton.find(',');
  const size_t semicolon = skeleton.find(';');
  if (comma == semicolon || StartsWithTwoIntegers(line, ' ')) return ' ';
  if (semicolon == std::string_view::npos) return ',';
  // Semicolons are used where commas mark decimals, or stand in names: "Lee, Ann;Roy, Bo".
  if (semicolon < comma || skeleton[comma + 1] == ' ') return ';';
  Fail(ErrorCode::kInvalidArgument,
       "either commas or semicolons may separate the fields of {}; quote the fields that hold one, "
       "or add a header such as source,target",
       Quote(line));
}

// Whether `line` has two integers where ids would be, or shares a text id with the rows `below`.
bool MayBeEdge(std::string_view line, Rows below, const TableLayout& layout) {
  if (StartsWithTwoIntegers(line, ' ') || StartsWithTwoIntegers(line, layout.separator))
    return true;
  Row row;
  row.Split(line, layout.separator);
  const size_t source = layout.columns.source;
  const size_t target = layout.columns.target;
  const std::string ids[] = {std::string(row[source]), std::string(row[target])};
  if (ParseIntegerId(ids[0]) && ParseIntegerId(ids[1])) return true;
  const auto shares = [&](const std::string& id) {
    return !id.empty() && !IsNumber(id) && (row[source] == id || row[target] == id);
  };
  return std::ranges::any_of(below, [&](std::string_view other) {
    return other != line && row.Split(other, layout.separator) && std::ranges::any_of(ids, shares);
  });
}

// A well-known header, perhaps below titles.
std::optional<TableLayout> FindKnownHeader(Rows rows, const ReadOptions& options) {
  if (options.header == false) return std::nullopt;
  const std::string name = ChosenName(options.columns);
  for (size_t index = 0; index < std::min(rows.size(), kMostTitles + 1); ++index) {
    auto layout = MatchHeader(rows[index], name);
    if (!layout) continue;
    const Rows below = rows.subspan(index + 1);
    // --header vouches for the first row, whatever it looks like.
    for (size_t above = options.header ? 1 : 0; above < index; ++above) {
      const bool fits = CountFilled(rows[above], layout->separator) >= 2;
      if (MayBeEdge(rows[above], rows.subspan(above + 1), *layout) ||
          (fits && MayBeEdge(rows[index], below, *layout))) {
        Fail(ErrorCode::kInvalidArgument,
             "{} may be a title or an edge, since {} below it looks like a header; put # before "
             "each title (--header skips one), or pass --no-header if all the rows are edges",
             Quote(rows[above]), Quote(rows[index]));
      }
    }
    layout->heading_rows = index + 1;
    return layout;
  }
  return std::nullopt;
}

// Under --header, rows of one cell are titles if the row below them can be the header.
size_t CountHeadingRows(Rows rows) {
  for (size_t index = 1; index + 1 < rows.size() && index <= kMostTitles; ++index) {
    for (const char separator : kSeparators) {
      const auto is_title = [&](auto line) { return CountFilled(line, separator) < 2; };
      if (is_title(rows[index]) || is_title(rows[index + 1]) ||
          !std::ranges::all_of(rows.first(index), is_title)) {
        continue;
      }
      const TableLayout layout{.separator = separator};
      const auto may_be_edge = [&](auto line) {
        return MayBeEdge(line, rows.subspan(index + 1), layout);
      };
      const bool edge =
          StartsWithNumber(rows[index]) || std::ranges::any_of(rows.subspan(1, index), may_be_edge);
      return edge ? 1 : index + 1;
    }
  }
  return 1;
}

// pandas writes row numbers first, under an empty name, which it reads back as "Unnamed: 0".
std::optional<TableLayout> FindPandasHeader(Rows rows) {
  Row row;
  for (const char separator : {'\t', ';', ','}) {
    if (!row.Split(rows[0], separator) || row.size() < 3 || row[1].empty() || row[2].empty() ||
        !(row[0].empty() || row[0] == "Unnamed: 0")) {
      continue;
    }
    const size_t first_named = row[1] == "Unnamed: 0" ? 2 : 1;
    const auto is_numbered = [&](auto line) {
      return row.Split(line, separator) && ParseIntegerId(row[0]);
    };
    // Rows that were filtered keep their numbers, but a row that lacks its source is no header.
    const bool names_are_text = !IsNumber(row[1]) && !IsNumber(row[2]);
    const bool names_are_places = row[1] == "0" && row[2] == "1";
    if (rows.size() < 2 || !(names_are_text || names_are_places) ||
        !std::ranges::all_of(rows.subspan(1), is_numbered)) {
      continue;
    }
    return TableLayout{.separator = separator,
                       .heading_rows = 1,
                       .known_header = true,
                       .columns = {first_named, first_named + 1}};
  }
  return std::nullopt;
}

// R gives its row numbers no name at all.
void RefuseRowNumbers(const TableLayout& layout, std::string_view first_edge) {
  Row names;
  names.Split(layout.header, layout.separator);
  Row edge;
  edge.Split(first_edge, layout.separator);
  const bool empty_name = layout.columns.source == 0 && names[0].empty();
  const bool no_name =
      edge.size() == names.size() + 1 && edge.quoted(0) && edge[0] == "1" && names.quoted(0);
  if (empty_name || no_name) {
    Fail(ErrorCode::kInvalidArgument,
         "the header {} has no name for the first column, which seems to number the rows; save the "
         "file without row numbers",
         Quote(layout.header));
  }
  const std::string first_name = PlainName(names[0]);
  if (!layout.known_header && names.CountFilled() > 2 &&
      (first_name == "id" || first_name == "edgeid" || first_name == "index")) {
    Fail(ErrorCode::kInvalidArgument,
         "the first column of {} seems to number the edges; name the columns of their ends source "
         "and target, or choose them with --source-column and --target-column",
         Quote(layout.header));
  }
}

void RefuseTwoIdSpaces(const TableLayout& layout) {
  Row names;
  names.Split(layout.header, layout.separator);
  if (IdSpaceOf(names[layout.columns.source]) == IdSpaceOf(names[layout.columns.target])) return;
  Fail(ErrorCode::kInvalidArgument,
       "in {} the two ends have different id spaces, in which one id may name two vertices; if "
       "none does, choose the ends with --source-column and --target-column",
       Quote(layout.header));
}

size_t FindColumn(const std::string& column, const TableLayout& layout) {
  if (const auto position = ParseIntegerId(column)) {
    if (*position >= 1 && std::cmp_less_equal(*position, layout.width)) return *position - 1;
    Fail(ErrorCode::kInvalidArgument, "there is no column {}: they count from 1 to {}", *position,
         layout.width);
  }
  Row names;
  names.Split(layout.header, layout.separator);
  if (const auto found = FindName(names, column)) return *found;
  Fail(ErrorCode::kInvalidArgument,
       "no header names a column {}; give its name as written there, or its position from 1",
       Quote(column));
}

void ChooseColumns(const ReadOptions& options, TableLayout& layout) {
  const ColumnChoice& choice = options.columns;
  Columns& columns = layout.columns;
  if (!choice.source.empty()) columns.source = FindColumn(choice.source, layout);
  if (!choice.target.empty()) columns.target = FindColumn(choice.target, layout);
  if (columns.source == columns.target) {
    Fail(ErrorCode::kInvalidArgument,
         "column {} would be both the source and the target; choose two different ones",
         columns.source + 1);
  }
  const auto choose = [&](std::string_view role, const std::string& chosen,
                          std::optional<size_t>& column) {
    if (!chosen.empty()) column = FindColumn(chosen, layout);
    if (column != columns.source && column != columns.target) return;
    if (!chosen.empty()) {
      Fail(ErrorCode::kInvalidArgument,
           "column {} would be both an end and the {}; choose the ends with --source-column "
           "and --target-column",
           *column + 1, role);
    }
    column.reset();
  };
  choose("type", choice.type, columns.type);
  choose("weight", choice.weight, columns.weight);
  if (options.ignore_types) columns.type.reset();
  if (options.ignore_weights) columns.weight.reset();
}

void MeasureRows(Rows rows, TableLayout& layout) {
  Row row;
  for (const auto line : rows) {
    row.Split(line, layout.separator);
    if (layout.width < 2) layout.width = row.size();
    layout.filled_width = std::max(layout.filled_width, row.CountFilled());
  }
}

// The fields of a header, whichever way it is separated and quoted.
std::vector<std::string> NamesOf(std::string_view line, char separator) {
  Row row;
  row.Split(line, separator);
  std::vector<std::string> names(row.size());
  for (size_t i = 0; i < row.size(); ++i) names[i] = row[i];
  return names;
}

// How many rows a later part spends on repeating a header that is not well known.
size_t CountRepeatedHeading(Rows rows, const TableLayout& layout) {
  if (layout.header.empty()) return 0;
  const std::vector<std::string> names = NamesOf(layout.header, layout.separator);
  for (size_t index = 0; index < std::min(rows.size(), kMostTitles + 1); ++index) {
    if (NamesOf(rows[index], layout.separator) == names) return index + 1;
    if (CountFilled(rows[index], layout.separator) >= 2) break;
  }
  if (layout.known_header) return 0;
  // Counts differ from part to part, and so may the names' order or letter case.
  Row row;
  row.Split(rows[0], layout.separator);
  const auto is_shared = [&](const std::string& name) {
    return !name.empty() && FindName(row, name);
  };
  if (StartsWithNumber(layout.header) || std::ranges::any_of(names, is_shared)) {
    Fail(ErrorCode::kInvalidArgument,
         "{} may be a header like the first part's {}, or an edge; give every part the same "
         "header, or put # before each and drop --header",
         Quote(rows[0]), Quote(layout.header));
  }
  return 0;
}

}  // namespace

std::vector<std::string_view> SampleRows(std::string_view first_row, std::string_view ahead) {
  std::vector<std::string_view> rows = {first_row};
  while (!ahead.empty() && rows.size() < kSampledRows) {
    if (const auto line = TakeLine(ahead); IsRow(line)) rows.push_back(line);
  }
  return rows;
}

TableLayout FindLayout(Rows rows, const ReadOptions& options) {
  auto known = FindKnownHeader(rows, options);
  if (!known && options.header != false) known = FindPandasHeader(rows);
  TableLayout layout =
      known ? *known
            : TableLayout{.heading_rows = options.header == true ? CountHeadingRows(rows) : 0};
  const Rows edges = rows.subspan(layout.heading_rows);
  if (layout.heading_rows > 0) layout.header = rows[layout.heading_rows - 1];
  if (edges.empty()) {
    if (!known) layout.separator = ChooseSeparator(layout.header);
  } else if (layout.separator == ' ' || CountFilled(edges[0], layout.separator) < 2) {
    layout.separator = ChooseSeparator(edges[0]);
  }
  if (layout.heading_rows > 0 && !options.columns.has_ends()) {
    if (!edges.empty()) RefuseRowNumbers(layout, edges[0]);
    RefuseTwoIdSpaces(layout);
  }
  MeasureRows(known || edges.empty() ? rows.subspan(layout.heading_rows - 1) : edges, layout);
  ChooseColumns(options, layout);
  return layout;
}

TableLayout FindLaterLayout(Rows rows, const TableLayout& before, const ReadOptions& options) {
  ReadOptions by_names = options;
  if (options.header == true) by_names.header.reset();
  if (FindKnownHeader(rows, by_names)) {
    TableLayout layout = FindLayout(rows, by_names);
    if (layout.columns.weight.has_value() != before.columns.weight.has_value() ||
        layout.columns.type.has_value() != before.columns.type.has_value()) {
      Fail(ErrorCode::kInvalidArgument,
           "this part and the one before it do not both have weights, or both types; give all the "
           "same columns, or pass --ignore-weights or --ignore-types");
    }
    return layout;
  }
  TableLayout layout = before;
  layout.heading_rows = CountRepeatedHeading(rows, before);
  const Rows edges = rows.subspan(layout.heading_rows);
  if (!edges.empty() && CountFilled(edges[0], layout.separator) < 2) {
    layout.separator = ChooseSeparator(edges[0]);
  }
  MeasureRows(edges, layout);
  return layout;
}

std::vector<ColumnReport> DescribeColumns(const TableLayout& layout) {
  constexpr size_t kLongestName = 200;
  const Columns& columns = layout.columns;
  Row names;
  names.Split(layout.header, layout.separator);
  if (names.size() < 2) names.Split(layout.header, ' ');
  std::vector<ColumnReport> report(
      std::min(std::max(layout.width, layout.filled_width), kMaxReportedColumns));
  for (size_t i = 0; i < report.size(); ++i) {
    const bool plain = names[i].size() <= kLongestName && IsUtf8(names[i]);
    report[i].name = plain ? std::string(names[i]) : Quote(names[i]);
    if (i == columns.type) report[i].role = ColumnRole::kType;
    if (i == columns.weight) report[i].role = ColumnRole::kWeight;
    if (i == columns.source) report[i].role = ColumnRole::kSource;
    if (i == columns.target) report[i].role = ColumnRole::kTarget;
  }
  return report;
}

}  // namespace hopwave
