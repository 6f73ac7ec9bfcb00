// A query's filter, from users' names to the EdgeFilter that the walks apply.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/queries.h"
#include "engine/runtime/remote/routes.h"
#include "engine/traversal/selection.h"
#include "kernels/device.h"
#include "kernels/walk/edge_filter.h"

namespace hopwave {

using Filter = BasicFilter<IdColumn>;

// The same in internal numbers. A job may carry it.
struct CompiledFilter {
  std::span<const Word> types;  // A bit for each that is allowed. Empty allows all.
  SortedVertices avoid;         // For the ranks. A host thread is given a VertexUnion instead.
  uint64_t max_degree = kNoLimit;

  EdgeFilter OnHost() const { return {types.empty() ? nullptr : types.data(), max_degree}; }

  // Whether any vertex may be one that is not passed through.
  bool blocks_vertices() const { return !avoid.empty() || OnHost().tests_vertices(); }

  void List(Routes& routes) { routes.ToAll(types, avoid); }
};

// The memory behind a CompiledFilter. Used again, it allocates only to grow.
class FilterCompiler {
 public:
  // Raises kNotFound for a type of edge or a set. The result has nothing to avoid, since a list of
  // that costs its size: it is avoided().Merged().
  CompiledFilter Compile(const Graph& graph, const Filter& filter);

  Selected& avoided() { return avoided_; }

 private:
  Array<Word> types_;
  Selected avoided_;
};

// Room for a filter on a device.
class DeviceFilter {
 public:
  static constexpr size_t kBytes = CeilDiv(kMaxEdgeTypes, kWordBits) * sizeof(Word);

  explicit DeviceFilter(Device& device) : device_(device), types_(device, kBytes / sizeof(Word)) {}

  // Queues a copy of what the filter points to. The result lasts until the next call.
  EdgeFilter Set(const CompiledFilter& filter) const;

 private:
  Device& device_;
  DeviceArray<Word> types_;
};

}  // namespace hopwave
