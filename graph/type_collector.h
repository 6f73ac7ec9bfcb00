// Numbering edge types by their names.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/edge_list.h"

namespace hopwave {

// Numbers names from 0, as they first appear. The empty name is a type like any other.
class TypeCollector {
 public:
  explicit TypeCollector(ChunkStore* store = nullptr) : types_(store) {}

  // Starts from a graph's `type_names`, which keep their numbers. Raises if one is repeated.
  explicit TypeCollector(std::span<const std::string> names);

  // Raises kInvalidArgument past kMaxEdgeTypes, or unless `name` is at most kMaxTypeNameBytes of
  // UTF-8.
  EdgeType Number(std::string_view name);

  // Gives the next edge its type: a name, or what Number() returned.
  void Add(std::string_view name) { Add(Number(name)); }
  void Add(EdgeType type) { types_.Append(type); }

  const std::vector<std::string>& names() const { return names_; }

  // Sets the types of `graph` and their names. Raises kInvalidArgument unless every edge, or none,
  // was given a type.
  void AttachTo(EdgeList& graph) &&;

 private:
  absl::flat_hash_map<std::string, EdgeType> numbers_;
  std::vector<std::string> names_;
  Chunks<EdgeType> types_;
};

}  // namespace hopwave
