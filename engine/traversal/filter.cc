#include "engine/traversal/filter.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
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

CompiledFilter FilterCompiler::Compile(const Graph& graph, const Filter& filter) {
  const std::vector<std::string>& names = graph.traits().type_names;
  types_.assign(filter.edge_types.empty() ? 0 : CeilDiv(names.size(), kWordBits), 0);
  for (const std::string& name : filter.edge_types) {
    const std::optional<EdgeType> type = graph.topology().FindType(name);
    if (!type) FailUnknownType(graph, name);
    SetBit(types_.data(), *type);
  }
  avoided_.Assign(graph, filter.avoid, filter.avoid_sets);
  return {.types = types_, .max_degree = filter.max_degree.value_or(kNoLimit)};
}

EdgeFilter DeviceFilter::Set(const CompiledFilter& filter) const {
  EdgeFilter moved = filter.OnHost();
  if (!moved.tests_arcs()) return moved;
  device_.Copy(types_.data(), filter.types.data(), filter.types.size_bytes());
  moved.types = types_.data();
  return moved;
}

}  // namespace hopwave
