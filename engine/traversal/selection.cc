#include "engine/traversal/selection.h"

#include "engine/resident/graph.h"
#include "graph/columns/conditions.h"
#include "graph/spellings.h"

namespace hopwave {

Selected::Unknown Selected::Assign(const Graph& graph, const IdColumn& ids,
                                   std::span<const std::string> sets) {
  // Each part costs a binary search for every vertex that is asked about.
  constexpr size_t kMostSetsApart = 8;
  listed_.clear();
  sets_.clear();
  Unknown unknown;
  for (size_t i = 0; i < SizeOf(ids); ++i) {
    const VertexId id = IdAt(ids, i);
    if (const Vertex vertex = graph.topology().TryFind(id); vertex != kNoVertex) {
      listed_.push_back(vertex);
      continue;
    }
    graph.RefuseNameOfSet(id);
    RefuseOtherSpelling(graph.ids(), id);
    if (unknown.count++ == 0) unknown.first = id;
  }
  for (const std::string& name : sets) sets_.push_back(graph.vertex_sets().Find(name));
  std::ranges::sort(sets_, std::greater(), [](const auto& set) { return set->vertices().size(); });
  for (; sets_.size() > kMostSetsApart; sets_.pop_back()) {
    const SortedVertices smallest = sets_.back()->vertices();
    listed_.insert(listed_.end(), smallest.begin(), smallest.end());
  }
  SortDistinct(listed_);
  Assign(listed_);
  for (const auto& set : sets_) {
    if (!set->vertices().empty()) parts_.push_back(set->vertices());
  }
  return unknown;
}

void Selected::Assign(SortedVertices borrowed) {
  parts_.assign(borrowed.empty() ? 0 : 1, borrowed);
  tests_.clear();
  merged_.clear();
}

void Selected::AddFailing(const Graph& graph, std::span<const Condition> conditions) {
  CheckConditionSizes(conditions);
  tested_ = &graph.topology();
  for (const Condition& condition : conditions) {
    const auto column = graph.vertex_columns().Find(condition.column);
    tests_.push_back({column, RangesOf(condition, column->type)});
  }
}

size_t Selected::most_size() const {
  size_t size = 0;
  for (const SortedVertices part : parts_) size += part.size();
  return size;
}

SortedVertices Selected::Merged() {
  if (parts_.size() == 1 && tests_.empty()) return parts_.front();
  if (!merged_.empty()) return merged_;
  const VertexUnion failing{.tests = tests_};
  for (Vertex vertex = 0; !tests_.empty() && vertex < tested_->ownership().padded_vertices();
       ++vertex) {
    if (failing.Holds(vertex) &&
        IndexOf(tested_->ownership().PlaceOf(vertex)) < tested_->ids().size()) {
      merged_.push_back(vertex);
    }
  }
  for (const SortedVertices part : parts_) {
    Array<Vertex> both(merged_.size() + part.size());
    both.erase(std::ranges::set_union(merged_, part, both.begin()).out, both.end());
    merged_ = std::move(both);
  }
  return merged_;
}

SortedVertices Without(SortedVertices vertices, VertexUnion others, Array<Vertex>& storage) {
  const auto is_other = [&](Vertex vertex) { return others.Holds(vertex); };
  const bool has_none = others.parts.empty() && others.tests.empty();
  if (has_none || std::ranges::none_of(vertices, is_other)) return vertices;
  storage.clear();
  std::ranges::remove_copy_if(vertices, std::back_inserter(storage), is_other);
  return storage;
}

}  // namespace hopwave
