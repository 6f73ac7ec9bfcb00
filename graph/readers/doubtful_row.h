// A first row that only the rows below it can show to be an edge.
#pragma once

#include <string>

#include "graph/readers/column_rules.h"
#include "graph/readers/input.h"
#include "graph/readers/row.h"

namespace hopwave {

// One letter a field: a year, another number, or text.
inline std::string ShapeOf(const Row& row) {
  std::string shape;
  for (size_t i = 0; i < row.size(); ++i)
    shape += IsYear(row[i]) ? 'y' : IsNumber(row[i]) ? 'n' : 't';
  return shape;
}

// A first row with text in it, which may be an edge, a header or a title.
struct DoubtfulRow {
  Location place;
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

}  // namespace hopwave
