#include "graph/readers/table_layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "graph/ids.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using Rows = std::span<const std::string_view>;

constexpr size_t kMostTitles = 4;
constexpr size_t kNone = std::string_view::npos;

// As PlainName() spells them. Where a header has several pairs, the earliest here counts.
constexpr std::pair<std::string_view, std::string_view> kColumnNames[] = {
    {"source", "target"},
    {"src", "dst"},
    {"from", "to"},
    {"fromnodeid", "tonodeid"},
    {"fromnode", "tonode"},
    {"fromid", "toid"},
    {"sourceid", "targetid"},
    {"sourcenode", "targetnode"},
    {"source", "destination"},
    {"src", "dest"},
    {"origin", "destination"},
    {"startid", "endid"},
    {"head", "tail"},
    {"node1", "node2"},
    {"id1", "id2"},
};

// "~from" is "from", and ":START_ID" is "startid".
std::string PlainName(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) plain += absl::ascii_tolower(c);
  }
  return plain;
}

bool IsName(const std::string& column) { return !column.empty() && !ParseIntegerId(column); }

// As written, or else in any letter case.
std::optional<size_t> FindName(const Row& names, const std::string& name) {
  for (const bool exact : {true, false}) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (exact ? names[i] == name : absl::EqualsIgnoreCase(std::string(names[i]), name)) return i;
    }
  }
  return std::nullopt;
}

std::optional<TableLayout> MatchHeader(std::string_view line, char separator) {
  Row row;
  if (!row.Split(line, separator)) return std::nullopt;
  std::vector<std::string> names;
  for (size_t i = 0; i < row.size(); ++i) {
    if (IsNumber(row[i])) return std::nullopt;
    names.push_back(PlainName(row[i]));
  }
  for (const auto& [source_name, target_name] : kColumnNames) {
    const size_t source = std::ranges::find(names, source_name) - names.begin();
    const size_t target = std::ranges::find(names, target_name) - names.begin();
    if (std::max(source, target) == names.size()) continue;
    // "Flights from Paris to Rome" is no header.
    if (separator == ' ' && source + 1 != target && target + 1 != source) continue;
    const size_t weight = std::ranges::find(names, "weight") - names.begin();
    return TableLayout{
        .separator = separator,
        .known_header = true,
        .source_column = source,
        .target_column = target,
        .weight_column = weight < names.size() ? std::optional(weight) : std::nullopt};
  }
  return std::nullopt;
}

// Where a column was chosen by `name`, a header is any row that has it.
std::optional<TableLayout> MatchHeader(std::string_view line, const std::string& name) {
  Row row;
  for (const char separator : {'\t', ';', ',', ' '}) {
    if (!name.empty() && !(row.Split(line, separator) && row.size() > 1 && FindName(row, name)))
      continue;
    if (auto layout = MatchHeader(line, separator)) return layout;
    if (!name.empty()) return TableLayout{.separator = separator, .known_header = true};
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

// A well-known header, perhaps below titles that cannot be edges.
std::optional<TableLayout> FindKnownHeader(Rows rows, std::optional<bool> header,
                                           const std::string& name) {
  for (size_t index = 0; index < std::min(rows.size(), kMostTitles + 1); ++index) {
    auto layout = MatchHeader(rows[index], name);
    if (!layout) continue;
    // --header vouches for the first row, whatever it looks like.
    for (size_t above = header ? 1 : 0; above < index; ++above) {
      if (CountFilled(rows[above], layout->separator) >= 2 ||
          StartsWithTwoIntegers(rows[above], ' ')) {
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
  if (skeleton.find('\t') != kNone) {
    Row row;
    row.Split(line, '\t');
    return row.separator();
  }
  const size_t comma = skeleton.find(',');
  const size_t semicolon = skeleton.find(';');
  if (comma == semicolon || StartsWithTwoIntegers(line, ' ')) return ' ';
  if (semicolon == kNone) return ',';
  // Semicolons are used where commas mark decimals, or stand in names: "Lee, Ann;Roy, Bo".
  if (semicolon < comma || skeleton[comma + 1] == ' ') return ';';
  Fail(ErrorCode::kInvalidArgument,
       "either commas or semicolons may separate the fields of {}; quote the fields that hold one, "
       "or add a header such as source,target",
       Quote(line));
}

// pandas and R write row numbers first, in a column with an empty name or none at all.
void RefuseRowNumbers(const TableLayout& layout, std::string_view first_edge) {
  Row names;
  names.Split(layout.header, layout.separator);
  Row edge;
  edge.Split(first_edge, layout.separator);
  const bool empty_name = layout.source_column == 0 && names[0].empty();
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

void ChooseColumns(const ColumnChoice& columns, TableLayout& layout) {
  if (!columns.source.empty()) layout.source_column = FindColumn(columns.source, layout);
  if (!columns.target.empty()) layout.target_column = FindColumn(columns.target, layout);
  if (!columns.weight.empty()) layout.weight_column = FindColumn(columns.weight, layout);
  if (layout.source_column == layout.target_column) {
    Fail(ErrorCode::kInvalidArgument,
         "column {} would be both the source and the target; choose two different ones",
         layout.source_column + 1);
  }
}

}  // namespace

bool IsKnownHeader(std::string_view line) { return MatchHeader(line, "").has_value(); }

TableLayout FindLayout(Rows rows, const ReadOptions& options) {
  const std::optional<bool> header = options.header;
  const auto& [source, target, weight, type] = options.columns;
  const std::string name = IsName(source)   ? source
                           : IsName(target) ? target
                           : IsName(weight) ? weight
                                            : "";
  const auto known = header == false ? std::nullopt : FindKnownHeader(rows, header, name);
  TableLayout layout = known.value_or(TableLayout{.heading_rows = header == true ? 1U : 0U});
  const Rows edges = rows.subspan(layout.heading_rows);
  if (!edges.empty() && (layout.separator == ' ' || CountFilled(edges[0], layout.separator) < 2)) {
    layout.separator = ChooseSeparator(edges[0]);
  }
  if (layout.heading_rows > 0) {
    layout.header = rows[layout.heading_rows - 1];
    if (!edges.empty() && !options.columns.has_ends()) RefuseRowNumbers(layout, edges[0]);
  }

  Row row;
  const Rows table = rows.subspan(known ? layout.heading_rows - 1 : layout.heading_rows);
  for (const auto line : table) {
    row.Split(line, layout.separator);
    if (layout.width < 2) layout.width = row.size();
    layout.filled_width = std::max(layout.filled_width, row.CountFilled());
  }
  ChooseColumns(options.columns, layout);
  if (options.ignore_weights) layout.weight_column.reset();
  return layout;
}

}  // namespace hopwave
