#include "engine/resident/graph.h"

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/names.h"

namespace hopwave {

Graph::Graph(std::string name, std::shared_ptr<const Topology> topology, Items items)
    : name_(std::move(name)),
      topology_(std::move(topology)),
      items_(std::move(items)),
      origin_(topology_->shards().built.number) {}

void Graph::RefuseNameOfSet(const VertexId& id) const {
  const auto* const name = std::get_if<std::string_view>(&id);
  if (name == nullptr || vertex_sets().TryFind(*name) == nullptr) return;
  Fail(ErrorCode::kInvalidArgument,
       "{0} is a stored set, and no vertex; give it as a set: VertexSet({0}) in Python, or an "
       "option or field such as --avoid-set",
       Quote(*name));
}

void Graph::FailUnknown(const VertexId& id) const {
  Fail(ErrorCode::kNotFound, "graph {} has no vertex {}; ids are as written in what was loaded",
       Quote(name_), QuoteId(id));
}

Vertex Graph::Find(const VertexId& id) const {
  const Vertex vertex = topology_->TryFind(id);
  if (vertex == kNoVertex) FailUnknown(id);
  return vertex;
}

void Graph::Find(const IdColumn& ids, Array<Vertex>& vertices) const {
  for (size_t i = 0; i < SizeOf(ids); ++i) vertices.push_back(Find(IdAt(ids, i)));
}

}  // namespace hopwave
