#include "graph/readers/table_layout.h"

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

// Empty if a quote does not close.
std::vector<std::string> Fields(std::string_view line, char separator) {
  Row row;
  return row.Split(line, separator) ? row.Texts() : std::vector<std::string>();
}

size_t CountFilled(std::string_view line, char separator) {
  Row row;
  row.Split(line, separator);
  return row.CountFilled();
}

bool HasTwoIntegers(std::string_view line, char separator, const Columns& at = {}) {
  Row row;
  row.Split(line, separator);
  return ParseIntegerId(row[at.source]) && ParseIntegerId(row[at.target]);
}

// Whether rows[0] has two integers where ids would be, or shares a text id with a later row.
bool MayBeEdge(Rows rows, char separator, const Columns& at = {}) {
  if (HasTwoIntegers(rows[0], ' ') || HasTwoIntegers(rows[0], separator) ||
      HasTwoIntegers(rows[0], separator, at)) {
    return true;
  }
  Row first;
  first.Split(rows[0], separator);
  Row row;
  const auto recurs = [&](std::string_view id) {
    return !id.empty() && !IsNumber(id) && (row[at.source] == id || row[at.target] == id);
  };
  return std::ranges::any_of(rows, [&](std::string_view line) {
    return line != rows[0] && row.Split(line, separator) &&
           (recurs(first[at.source]) || recurs(first[at.target]));
  });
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

// `header` is empty if there is none.
char ChooseSeparator(std::string_view header, Rows rows, const ReadOptions& options) {
  if (options.delimiter) return *options.delimiter;
  const std::string_view line = rows[0];
  for (const char separator : {'|', ';', ','}) {
    const size_t names = Fields(header, separator).size();
    if (HasTwoIntegers(line, separator) || (names > 1 && names == Fields(line, separator).size() &&
                                            header.find('\t') == std::string_view::npos)) {
      return separator;
    }
  }
  Row row;
  if (Skeleton(line).find('\t') != std::string::npos && row.Split(line, '\t'))
    return row.separator();
  const bool is_spaced = Skeleton(header).find_first_of("|;,") == std::string::npos &&
                         row.Split(header, ' ') && IsKnownHeader(row, options) &&
                         row.size() == Fields(line, ' ').size();
  if (is_spaced || HasTwoIntegers(line, ' ')) return ' ';

  const auto splits = [](char separator, std::string_view one) {
    return Skeleton(one).find(separator) != std::string::npos;
  };
  const auto fits = [&](char separator) {
    return std::ranges::all_of(rows, [&](std::string_view one) {
      return splits(separator, one) &&
             (separator != ' ' || Fields(one, ' ').size() == Fields(line, ' ').size());
    });
  };
  const bool pipes = fits('|');
  const bool commas = fits(',') || (!pipes && !fits(';') && splits(',', line));
  const bool semicolons = fits(';') || (!pipes && !fits(',') && splits(';', line));
  // Semicolons are used where commas mark decimals, or stand in names: "Lee, Ann;Roy, Bo".
  const size_t comma = line.find(',');
  const bool commas_are_text = semicolons && (line.find(';') < comma || line.find(", ") == comma);
  if (pipes ? commas || semicolons || fits(' ') : commas && semicolons && !commas_are_text) {
    Fail(ErrorCode::kInvalidArgument,
         "either {} may separate the fields of {}; pass --delimiter, or add a header such as "
         "source,target",
         pipes ? "pipes or another character" : "commas or semicolons", Quote(line));
  }
  return pipes ? '|' : semicolons ? ';' : commas ? ',' : ' ';
}

// pandas writes row numbers first, under an empty name, which it reads back as "Unnamed: 0".
bool IsPandasHeader(Rows rows, char separator) {
  Row row;
  if (separator == ' ' || rows.size() < 2 || !row.Split(rows[0], separator) || row[1].empty() ||
      row[2].empty() || !(row[0].empty() || row[0] == "Unnamed: 0")) {
    return false;
  }
  // Rows that were filtered keep their numbers, but a row that lacks its source is no header.
  const bool has_names =
      (!IsNumber(row[1]) && !IsNumber(row[2])) || (row[1] == "0" && row[2] == "1");
  return has_names && std::ranges::all_of(rows.subspan(1), [&](std::string_view line) {
           return row.Split(line, separator) && ParseIntegerId(row[0]);
         });
}

// The rows above a known header are titles, unless they or the header may be rows of the table.
void CheckTitles(Rows rows, size_t index, char separator, const ReadOptions& options) {
  const std::vector<std::string> names = Fields(rows[index], separator);
  const auto ends = FindEnds(names).value_or(std::pair(0, 1));
  const Columns at{ends.first, ends.second};
  const Rows below = rows.subspan(index + 1);
  const bool ids_are_text = !below.empty() && !HasTwoIntegers(below[0], separator, at);
  for (size_t above = 0; above < index; ++above) {
    const size_t filled = CountFilled(rows[above], separator);
    const bool is_as_wide = filled >= 2 && Fields(rows[above], separator).size() == names.size();
    const bool vouched_for = above == 0 && options.header;
    if ((is_as_wide && ids_are_text) ||
        (!vouched_for && (MayBeEdge(rows.subspan(above), separator, at) ||
                          (filled >= 2 && MayBeEdge(rows.subspan(index), separator, at))))) {
      Fail(ErrorCode::kInvalidArgument,
           "{} may be a title or {}, since {} below it looks like a header; put # before each "
           "title, "
           "or else {}",
           Quote(rows[above]), options.header ? "the header" : "an edge", Quote(rows[index]),
           options.header ? "move that row down" : "pass --no-header if all the rows are edges");
    }
  }
}

// The separator of a known header, and its row.
std::optional<std::pair<char, size_t>> FindKnownHeader(Rows rows, const ReadOptions& options) {
  const auto separators =
      options.delimiter ? std::span(&*options.delimiter, 1) : std::span<const char>(kSeparators);
  Row row;
  for (size_t index = 0; options.header != false && index < std::min(rows.size(), kMostTitles + 1);
       ++index) {
    for (const char separator : separators) {
      if (!(row.Split(rows[index], separator) && IsKnownHeader(row, options)) &&
          !(index == 0 && IsPandasHeader(rows, separator))) {
        continue;
      }
      CheckTitles(rows, index, separator, options);
      return std::pair(separator, index);
    }
  }
  return std::nullopt;
}

// R gives its row numbers no name at all, and an index of pandas' need not be numbers.
void RefuseRowNames(const TableLayout& layout, std::string_view first_edge) {
  Row edge;
  edge.Split(first_edge, layout.separator);
  const bool empty_name = !layout.known_header && !layout.names.empty() && layout.names[0].empty();
  const bool no_name = edge.size() == Fields(layout.header, layout.separator).size() + 1 &&
                       edge.quoted(0) && edge[0] == "1" && layout.header.starts_with('"');
  if (!empty_name && !no_name) return;
  Fail(ErrorCode::kInvalidArgument,
       "the header {} has no name for the first column, which seems to number the rows; save the "
       "file without row numbers",
       Quote(layout.header));
}

void MeasureRows(Rows rows, TableLayout& layout) {
  if (rows.empty()) return;
  const std::vector<std::string> first = Fields(rows[0], layout.separator);
  if (layout.width < 2) layout.width = first.size();
  layout.padded =
      layout.separator == '\t' || (first.size() > 1 && (first[0].empty() || first[1].empty()));
  for (const std::string_view line : rows) {
    layout.filled_width = std::max(layout.filled_width, CountFilled(line, layout.separator));
  }
}

// How many rows a later part spends on repeating a header that is not well known.
size_t CountRepeatedHeading(Rows rows, const TableLayout& layout) {
  if (layout.header.empty()) return 0;
  const std::vector<std::string> names = Fields(layout.header, layout.separator);
  const std::vector<std::string> first = Fields(rows[0], layout.separator);
  if (first == names) return 1;
  // Counts differ from part to part, and so may the names' order or letter case.
  const auto is_shared = [&](const std::string& name) {
    return FindNamed(first, name).has_value();
  };
  const bool names_ends = first.size() > 1 && EndSuggestedBy(first[0]) && EndSuggestedBy(first[1]);
  if (layout.known_header ||
      !(names_ends || StartsWithNumber(layout.header) || std::ranges::any_of(names, is_shared))) {
    return 0;
  }
  Fail(ErrorCode::kInvalidArgument,
       "{} may be a header like the first part's {}, or an edge; give every part the same header, "
       "or "
       "put # before each and drop --header",
       Quote(rows[0]), Quote(layout.header));
}

}  // namespace

std::vector<std::string_view> SampleRows(std::string_view first_row, std::string_view ahead) {
  std::vector<std::string_view> rows = {first_row};
  while (!ahead.empty() && rows.size() < kSampledRows) {
    if (const auto line = TakeLine(ahead); IsRow(line)) rows.push_back(line);
  }
  return rows;
}

bool IsKnownHeader(const Row& row, const ReadOptions& options) {
  if (row.size() < 2) return false;
  const std::vector<std::string> names = row.Texts();
  for (const std::string* chosen : FieldsOf(options.columns)) {
    if (!chosen->empty() && !ParseIntegerId(*chosen)) return FindNamed(names, *chosen).has_value();
  }
  const auto is_named = [&](const std::string& kept) {
    return !IsNumber(kept) && FindNamed(names, kept);
  };
  if (!options.edge_columns.empty() && std::ranges::all_of(options.edge_columns, is_named))
    return true;
  const ColumnNames& usual = options.usual_columns;
  if (!IsNumber(usual.source) && FindNamed(names, usual.source) && FindNamed(names, usual.target))
    return true;
  const auto is_value = [](const std::string& name) { return IsNumber(name) && !IsYear(name); };
  const auto ends = std::ranges::any_of(names, is_value) ? std::nullopt : FindEnds(names);
  if (!ends || row.separator() != ' ') return ends.has_value();
  // "Flights from Paris to Rome" is no header.
  const auto [left, right] = std::minmax(ends->first, ends->second);
  const Names between = Names(names).subspan(left + 1, right - left - 1);
  return between.empty() ||
         (between.size() == 1 &&
          FindKnown(between, {"type", "edgetype", "relation", "weight", "~label"}));
}

bool IsCommentedHeader(const Row& names, Rows below, const ReadOptions& options) {
  const std::vector<std::string> texts = names.Texts();
  const bool spaced = names.separator() == ' ';
  const bool known = IsKnownHeader(names, options);
  const auto is_prose = [](const std::string& name) {
    return IsNumber(name) || name.find(' ') != std::string::npos;
  };
  if (!known && std::ranges::any_of(texts, is_prose)) return false;
  if (options.header && (known || (!spaced && MayBeEdge(below, names.separator())))) return true;
  if (options.header) {
    Fail(ErrorCode::kInvalidArgument,
         "either this comment or {} below it may be the header; remove the comment, or its mark",
         Quote(below[0]));
  }
  if (!known && spaced) return false;
  try {
    return (known && options.columns.has_ends()) || !ChooseColumns(texts, {}, options).plain();
  } catch (const Error&) {
    return true;  // And so it is refused as a header.
  }
}

TableLayout FindLayout(Rows rows, const ReadOptions& options) {
  const auto known = FindKnownHeader(rows, options);
  TableLayout layout{.heading_rows = known ? known->second + 1 : size_t{options.header == true},
                     .known_header = known.has_value()};
  if (layout.heading_rows > 0) layout.header = rows[layout.heading_rows - 1];
  const Rows edges = rows.subspan(layout.heading_rows);
  const bool shares_separator =
      known &&
      (edges.empty() || (known->first != ' ' && Fields(edges[0], known->first).size() > 1));
  layout.separator = shares_separator
                         ? known->first
                         : ChooseSeparator(layout.header, edges.empty() ? rows : edges, options);
  const std::vector<std::string> first = Fields(edges.empty() ? "" : edges[0], layout.separator);

  layout.names = Fields(layout.header, known ? known->first : layout.separator);
  if (layout.names.size() < 2 && (known || layout.separator == '\t'))
    layout.names = Fields(layout.header, ' ');
  const bool is_title =
      CountFilled(layout.header, layout.separator) < 2 && layout.names.size() != first.size();
  if (!known && (is_title || layout.names.size() < 2)) layout.names.clear();
  if (known) layout.width = layout.names.size();
  if (known) layout.filled_width = CountFilled(layout.header, known->first);
  MeasureRows(edges, layout);
  if (!options.columns.has_ends() && layout.heading_rows > 0 && !edges.empty())
    RefuseRowNames(layout, edges[0]);
  layout.columns = ChooseColumns(layout.names, first, options);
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
  if (!edges.empty() && Fields(edges[0], layout.separator).size() < 2) {
    layout.separator = ChooseSeparator({}, edges, options);
  }
  MeasureRows(edges, layout);
  return layout;
}

std::vector<ColumnReport> DescribeColumns(const TableLayout& layout) {
  constexpr size_t kLongestName = 200;
  std::vector<ColumnReport> report(
      std::min(std::max(layout.width, layout.filled_width), kMaxReportedColumns));
  for (size_t i = 0; i < report.size(); ++i) {
    const std::string name = i < layout.names.size() ? layout.names[i] : "";
    report[i] = {name.size() <= kLongestName && IsUtf8(name) ? name : Quote(name),
                 layout.columns.RoleOf(i)};
  }
  return report;
}

}  // namespace hopwave
