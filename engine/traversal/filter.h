// A query's filter, from users' names to the EdgeFilter that the walks apply.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "base/queries.h"
#include "engine/resident/edge_columns.h"
#include "engine/runtime/remote/routes.h"
#include "engine/traversal/selection.h"
#include "graph/columns/conditions.h"
#include "kernels/device.h"
#include "kernels/walk/edge_filter.h"

namespace hopwave {

using Filter = BasicFilter<IdColumn>;

// The same in internal numbers. A job may carry it.
struct CompiledFilter {
  std::span<const Word> types;  // A bit for each that is allowed. Empty allows all.
  SortedVertices avoid;         // For the ranks. A host thread is given a VertexUnion instead.
  uint64_t max_degree = kNoLimit;
  std::span<const Cell> conditions;  // As in EdgeFilter.

  EdgeFilter OnHost() const {
    return {types.empty() ? nullptr : types.data(), max_degree,
            conditions.empty() ? nullptr : conditions.data()};
  }

  // Whether any vertex may be one that is not passed through.
  bool blocks_vertices() const { return !avoid.empty() || OnHost().tests_vertices(); }

  void List(Routes& routes) { routes.ToAll(types, avoid, conditions); }
};

// Raises kNotFound, with the names that there are.
EdgeType FindEdgeType(const Graph& graph, const std::string& name);

// The memory behind a CompiledFilter. Used again, it allocates only to grow.
class FilterCompiler {
 public:
  // Raises kNotFound for a type of edge, a set or a column, and kInvalidArgument for a condition
  // that is not sound or a filter that rules walks. The result has nothing to avoid, since a list
  // of that costs its size: it is avoided().Merged().
  CompiledFilter Compile(const Graph& graph, const Filter& filter, Checkpoint checkpoint);

  // The same, for a caller that sees to the rule on walks itself.
  CompiledFilter CompileButForWalks(const Graph& graph, const Filter& filter,
                                    Checkpoint checkpoint);

  Selected& avoided() { return avoided_; }

 private:
  void AddCondition(const Graph& graph, const Condition& condition, Checkpoint checkpoint);
  void TabulateAppendedTexts(const EdgeColumn& column, std::vector<Cell>& bounds);

  Array<Word> types_;
  Array<Cell> conditions_;
  std::map<uint32_t, size_t> tables_;  // By column, where its bits start there.
  Selected avoided_;
};

// Room for a filter on a device.
class DeviceFilter {
 public:
  static constexpr size_t kTypeWords = CeilDiv(kMaxEdgeTypes, kWordBits);
  static constexpr size_t kConditionWords =
      8 * kMaxConditions + 2 * kMaxConditionValues + kMaxAppendedTexts / kWordBits + 1;
  static constexpr size_t kBytes = (kTypeWords + kConditionWords) * sizeof(Word);

  explicit DeviceFilter(Device& device) : device_(device), words_(device, kBytes / sizeof(Word)) {}

  // Queues a copy of what the filter points to. The result lasts until the next call.
  EdgeFilter Set(const CompiledFilter& filter) const;

 private:
  Device& device_;
  DeviceArray<Word> words_;
};

}  // namespace hopwave
