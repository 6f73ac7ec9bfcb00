// The loaded graphs, by name.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph.h"

namespace hopwave {

// Raises kInvalidArgument unless `name` is 1 to 128 letters, digits, '.', '_' or '-', starting with
// a letter, a digit or '_'. Such a name is safe in a path, a log line and a metric's label.
void CheckGraphName(std::string_view name);

// Thread-safe. A caller's pointer pins its graph: one that is replaced or removed keeps its memory
// until the last query on it ends.
class Catalog {
 public:
  void Publish(std::shared_ptr<const Graph> graph);

  // Both raise kNotFound.
  std::shared_ptr<const Graph> Find(std::string_view name) const;
  void Remove(std::string_view name);

  // By name.
  std::vector<std::shared_ptr<const Graph>> List() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Graph>, std::less<>> graphs_;
};

}  // namespace hopwave
