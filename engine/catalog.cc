#include "engine/catalog.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr size_t kLongestName = 128;

[[noreturn]] void FailUnknown(std::string_view name) {
  Fail(ErrorCode::kNotFound, "no graph named {} is loaded; load it, or list those that are",
       Quote(name));
}

}  // namespace

void CheckGraphName(std::string_view name) {
  const auto plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  if (!name.empty() && name.size() <= kLongestName && plain(name.front()) &&
      std::ranges::all_of(name, [&](char c) { return plain(c) || c == '.' || c == '-'; })) {
    return;
  }
  Fail(ErrorCode::kInvalidArgument,
       "{} cannot name a graph: use 1 to {} letters, digits, '_', '.' or '-', and start with "
       "neither of the last two",
       Quote(name), kLongestName);
}

// In Publish() and Remove() the old graph outlives the lock, since freeing it waits for the ranks.

void Catalog::Publish(std::shared_ptr<const Graph> graph) {
  const std::lock_guard lock(mutex_);
  graphs_[graph->name()].swap(graph);
}

void Catalog::Remove(std::string_view name) {
  std::shared_ptr<const Graph> removed;
  const std::lock_guard lock(mutex_);
  const auto found = graphs_.find(name);
  if (found == graphs_.end()) FailUnknown(name);
  removed = std::move(found->second);
  graphs_.erase(found);
}

std::shared_ptr<const Graph> Catalog::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = graphs_.find(name);
  if (found == graphs_.end()) FailUnknown(name);
  return found->second;
}

std::vector<std::shared_ptr<const Graph>> Catalog::List() const {
  std::vector<std::shared_ptr<const Graph>> graphs;
  const std::lock_guard lock(mutex_);
  graphs.reserve(graphs_.size());
  for (const auto& [name, graph] : graphs_) graphs.push_back(graph);
  return graphs;
}

}  // namespace hopwave
