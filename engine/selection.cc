#include "engine/selection.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "engine/graph.h"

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

std::optional<VertexId> Selected::Assign(const Graph& graph, const IdColumn& ids,
                                         std::span<const std::string> sets) {
  listed_.clear();
  lone_set_.reset();
  if (SizeOf(ids) == 0 && sets.size() == 1) {
    lone_set_ = graph.vertex_sets().Find(sets.front());
    return std::nullopt;
  }
  std::optional<VertexId> unknown;
  for (size_t i = 0; i < SizeOf(ids); ++i) {
    const Vertex vertex = graph.TryFind(IdAt(ids, i));
    if (vertex != kNoVertex) {
      listed_.push_back(vertex);
    } else if (!unknown) {
      unknown = IdAt(ids, i);
    }
  }
  SortDistinct(listed_);
  for (const std::string& name : sets) {
    const auto set = graph.vertex_sets().Find(name);
    Array<Vertex> both(listed_.size() + set->vertices().size());
    both.erase(std::ranges::set_union(listed_, set->vertices(), both.begin()).out, both.end());
    listed_ = std::move(both);
  }
  return unknown;
}

void RuleStorage::AssignFilter(const Graph& graph, const Filter& filter) {
  const std::vector<std::string>& names = graph.traits().type_names;
  types_.assign(filter.edge_types.empty() ? 0 : CeilDiv(names.size(), kWordBits), 0);
  for (const std::string& name : filter.edge_types) {
    const std::optional<EdgeType> type = graph.FindType(name);
    if (!type) FailUnknownType(graph, name);
    SetBit(types_.data(), *type);
  }
  avoid_.Assign(graph, filter.avoid, filter.avoid_sets);
}

SortedVertices Without(SortedVertices vertices, SortedVertices others, Array<Vertex>& storage) {
  const auto is_other = [&](Vertex vertex) { return Holds(others, vertex); };
  if (others.empty() || std::ranges::none_of(vertices, is_other)) return vertices;
  storage.clear();
  std::ranges::remove_copy_if(vertices, std::back_inserter(storage), is_other);
  return storage;
}

}  // namespace hopwave
