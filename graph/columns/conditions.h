// From a condition on a column's values to the cells that meet it.
#pragma once

#include <span>
#include <vector>

#include "graph/columns/column.h"

namespace hopwave {

// Of a query's conditions on edges, and again of those on vertices.
inline constexpr size_t kMaxConditions = 32;
inline constexpr size_t kMaxConditionValues = 1024;

// Both raise kInvalidArgument past those.
void CheckConditionSizes(size_t conditions, size_t values);
void CheckConditionSizes(std::span<const Condition> conditions);

// The least and the greatest cell of each range, ascending. There is at least one range, though it
// may be empty, and at most one more than the values, unless it is about the order of texts that
// were appended. Numbers are compared exactly. Raises kInvalidArgument for a value of the wrong
// kind.
std::vector<Cell> RangesOf(const Condition& condition, const ColumnType& type);

}  // namespace hopwave
