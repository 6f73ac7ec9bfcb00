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
  // What follows the '@' in the name of a snapshot, before its number.
  static constexpr std::string_view kSnapshot = "snapshot-";
  static bool IsSnapshot(std::string_view text) {
    const size_t at = text.find('@');
    return at != std::string_view::npos && text.substr(at + 1).starts_with(kSnapshot);
  }

  // Raises kInvalidArgument if anything else follows the '@', as it does for a snapshot.
  explicit Reference(std::string_view text);

  // For a change, which applies to whichever version is there by its turn. Raises kInvalidArgument
  // if it names one.
  Stage StageToChange() const;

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
