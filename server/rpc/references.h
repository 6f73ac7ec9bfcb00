// How a request names a graph: "NAME", "NAME@staged" or "NAME@7".
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/catalog/catalog.h"

namespace hopwave::server {

struct Reference {
  // Raises kInvalidArgument if anything else follows the '@'.
  explicit Reference(std::string_view text);

  std::string name;
  bool staged = false;
  std::optional<uint64_t> version;
};

struct FoundGraph {
  std::shared_ptr<const Graph> graph;
  Stage stage;
};

// Raises kNotFound, also for a version that has been replaced.
FoundGraph Locate(const Catalog& catalog, std::string_view reference);

}  // namespace hopwave::server
