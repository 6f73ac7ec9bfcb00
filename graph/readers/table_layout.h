// Finding an edge list's header and separator, from its first rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/readers/column_rules.h"
#include "graph/readers/row.h"

namespace hopwave {

inline constexpr size_t kMostTitles = 10;

struct TableLayout {
  char separator = ' ';            // As Row::Split() takes it.
  size_t heading_rows = 0;         // The header and the titles above it.
  std::string header;              // The last of those, as written, or that of an earlier part.
  std::vector<std::string> names;  // Its fields, unless they are not one for each column.
  bool known_header = false;       // Whether its names show it to be one.
  Columns columns;
  size_t width = 0;         // The fields of a known header, or else of the first edge.
  size_t filled_width = 0;  // The most non-empty fields in one of the first rows.
  bool padded = false;      // Whether a run of separators may stand for one.
};

// `first_row`, and then a bounded number of the rows among the whole lines `ahead`.
std::vector<std::string_view> SampleRows(std::string_view first_row, std::string_view ahead);

// Whether a row's names show it to be a header: they hold a well-known pair, or a chosen name.
bool IsKnownHeader(const Row& row, const ReadOptions& options);

// Whether a comment that has a name for each column of the rows `below` it is their header.
bool IsCommentedHeader(const Row& names, Rows below, const ReadOptions& options);

// `rows` are a sample of the first part. Raises kInvalidArgument, about the first row, where the
// layout is ambiguous. A first row that is not a known header is left to the caller to judge.
TableLayout FindLayout(Rows rows, const ReadOptions& options);

// The same for a later part. Unless it has a header of its own, it goes on as the one `before`.
TableLayout FindLaterLayout(Rows rows, const TableLayout& before, const ReadOptions& options);

std::vector<ColumnReport> DescribeColumns(const TableLayout& layout);

}  // namespace hopwave
