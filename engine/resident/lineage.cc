#include "engine/resident/lineage.h"

#include <functional>

namespace hopwave {

void Lineage::Latest::Add(const auto& edges, auto ends_of) {
  for (const auto& edge : edges) {
    ends.push_back(std::invoke(ends_of, edge));
    ++count;
    if (ends.size() > kRemembered) ends.pop_front();
  }
}

std::optional<Array<Edge>> Lineage::Latest::Between(uint64_t first, uint64_t last) const {
  if (first == last) return Array<Edge>();
  if (count - first > ends.size()) return std::nullopt;
  const auto at = [&](uint64_t index) {
    return ends.end() - static_cast<ptrdiff_t>(count - index);
  };
  return Array<Edge>(at(first), at(last));
}

Turnover Lineage::Record(const Change& change) {
  const std::lock_guard lock(mutex_);
  added_.Add(change.added, std::identity());
  removed_.Add(change.removed, &RemovedEdge::ends);
  return {added_.count, removed_.count};
}

std::optional<Array<Edge>> Lineage::AddedBetween(Turnover first, Turnover last) const {
  const std::lock_guard lock(mutex_);
  return added_.Between(first.added, last.added);
}

std::optional<Array<Edge>> Lineage::RemovedBetween(Turnover first, Turnover last) const {
  const std::lock_guard lock(mutex_);
  return removed_.Between(first.removed, last.removed);
}

}  // namespace hopwave
