#include "engine/traversal/filter.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/edge_columns.h"
#include "engine/resident/graph.h"

namespace hopwave {
namespace {

[[noreturn]] void FailUnknownType(const Graph& graph, const std::string& name) {
  constexpr size_t kMostListed = 10;
  const std::vector<std::string>& names = graph.traits().type_names;
  if (names.empty()) {
    Fail(ErrorCode::kNotFound,
         "graph {} has no edge type {}, nor any other; load it with a column of types",
         Quote(graph.name()), Quote(name));
  }
  std::string known = Quote(names.front());
  for (size_t i = 1; i < std::min(names.size(), kMostListed); ++i) known += ", " + Quote(names[i]);
  Fail(ErrorCode::kNotFound, "graph {} has no edge type {}; it has {}{}", Quote(graph.name()),
       Quote(name), known, names.size() > kMostListed ? " and more" : "");
}

}  // namespace

EdgeType FindEdgeType(const Graph& graph, const std::string& name) {
  const std::optional<EdgeType> type = graph.topology().FindType(name);
  if (!type) FailUnknownType(graph, name);
  return *type;
}

CompiledFilter FilterCompiler::Compile(const Graph& graph, const Filter& filter,
                                       Checkpoint checkpoint) {
  if (filter.rules_walks()) {
    Fail(ErrorCode::kInvalidArgument,
         "ordered_by and pattern are for bfs, reach and paths, and do not go with a cost; drop "
         "them");
  }
  return CompileButForWalks(graph, filter, checkpoint);
}

CompiledFilter FilterCompiler::CompileButForWalks(const Graph& graph, const Filter& filter,
                                                  Checkpoint checkpoint) {
  const size_t type_words = CeilDiv(graph.traits().type_names.size(), kWordBits);
  types_.assign(filter.edge_types.empty() ? 0 : type_words, 0);
  for (const std::string& name : filter.edge_types)
    SetBit(types_.data(), FindEdgeType(graph, name));

  CheckConditionSizes(filter.where);
  conditions_.clear();
  tables_.clear();
  for (const Condition& condition : filter.where) AddCondition(graph, condition, checkpoint);
  if (!conditions_.empty()) conditions_.push_back(kNoMoreConditions);

  avoided_.Assign(graph, filter.avoid, filter.avoid_sets);
  if (!filter.vertex_where.empty()) avoided_.AddFailing(graph, filter.vertex_where);
  return {.types = types_,
          .max_degree = filter.max_degree.value_or(kNoLimit),
          .conditions = conditions_};
}

// Texts that are not in order can take any number of ranges, and a device has room for few.
void FilterCompiler::TabulateAppendedTexts(const EdgeColumn& column, std::vector<Cell>& bounds) {
  const Cell first = column.type->sorted_texts();
  const auto count = static_cast<uint32_t>(column.type->text_count() - first);
  const auto words = static_cast<Cell>(CeilDiv(count, kWordBits));
  if (!tables_.contains(column.index)) {
    conditions_.insert(conditions_.end(), {Cell{column.index}, -words, first});
    tables_[column.index] = conditions_.size();
    conditions_.resize(conditions_.size() + words, ~Cell{0});
  }
  Cell* const bits = &conditions_[tables_[column.index]];
  for (uint32_t i = 0; i < count; ++i) {
    if (InRanges(first + i, bounds.data(), bounds.size() / 2)) continue;
    bits[i / kWordBits] &= static_cast<Cell>(~BitOf(i));
  }
  bounds.resize(bounds.front() < first ? 2 : 0);
  bounds.insert(bounds.end(), {first, INT64_MAX});
}

// One on the types only takes some of their bits away.
void FilterCompiler::AddCondition(const Graph& graph, const Condition& condition,
                                  Checkpoint checkpoint) {
  const EdgeColumn column = FindEdgeColumn(graph, condition.column, checkpoint);
  std::vector<Cell> bounds = RangesOf(condition, *column.type);
  if (bounds.size() / 2 > condition.values.size() + 1) TabulateAppendedTexts(column, bounds);
  const auto ranges = static_cast<uint32_t>(bounds.size() / 2);
  if (column.by_type.empty()) {
    conditions_.insert(conditions_.end(), {Cell{column.index}, Cell{ranges}});
    conditions_.insert(conditions_.end(), bounds.begin(), bounds.end());
    return;
  }
  types_.resize(CeilDiv(column.by_type.size(), kWordBits), ~Word{0});
  for (uint32_t type = 0; type < column.by_type.size(); ++type) {
    if (!InRanges(column.by_type[type], bounds.data(), ranges))
      types_[type / kWordBits] &= ~BitOf(type);
  }
}

EdgeFilter DeviceFilter::Set(const CompiledFilter& filter) const {
  const auto copy = [&]<typename T>(std::span<const T> from, Word* to) -> const T* {
    if (from.empty()) return nullptr;
    device_.Copy(to, from.data(), from.size_bytes());
    return reinterpret_cast<const T*>(to);
  };
  EdgeFilter moved = filter.OnHost();
  moved.types = copy(filter.types, words_.data());
  moved.conditions = copy(filter.conditions, words_.data() + kTypeWords);
  return moved;
}

}  // namespace hopwave
