// The well-known names of columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graph/readers/row.h"

namespace hopwave {

// From 0.
struct Columns {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> type;
  std::optional<size_t> weight;
};

// In lower case, and without punctuation or Neo4j's annotations: "~from" is "from",
// "person:START_ID(People)" is "startid", and "Weight:float" is "weight".
std::string PlainName(std::string_view name);

// What a header's names mean, if they hold a well-known pair such as source and target.
std::optional<Columns> FindEdgeColumns(const Row& names);

// The column of a vertex list's ids, if it has a well-known name.
std::optional<size_t> FindIdColumn(const Row& names);

// The "People" of ":START_ID(People)", or nothing.
std::string_view IdSpaceOf(std::string_view name);

// A year names a column as often as it is a value.
bool IsYear(std::string_view text);

}  // namespace hopwave
