#include "graph/type_collector.h"

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/names.h"

namespace hopwave {

TypeCollector::TypeCollector(std::span<const std::string> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (Number(names[i]) == i) continue;
    Fail(ErrorCode::kInvalidArgument, "the edge type {} is listed twice; list each once",
         Quote(names[i]));
  }
}

EdgeType TypeCollector::Number(std::string_view name) {
  const auto found = numbers_.find(absl::string_view(name.data(), name.size()));
  if (found != numbers_.end()) return found->second;
  CheckText("edge type", name, kMaxTypeNameBytes);
  if (names_.size() == kMaxEdgeTypes) {
    Fail(ErrorCode::kInvalidArgument,
         "a graph holds at most {} edge types, and {} is one more; use fewer", kMaxEdgeTypes,
         Quote(name));
  }
  const auto type = static_cast<EdgeType>(names_.size());
  numbers_.emplace(names_.emplace_back(name), type);
  return type;
}

void TypeCollector::AttachTo(EdgeList& graph) && {
  if (types_.empty()) return;
  if (types_.entries() != graph.chunks.entries()) {
    Fail(ErrorCode::kInvalidArgument,
         "there are {} edges and {} types; give every edge one, or give none",
         graph.chunks.entries(), types_.entries());
  }
  graph.types = std::move(types_);
  graph.type_names = std::move(names_);
}

}  // namespace hopwave
