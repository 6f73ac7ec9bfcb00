// Appending to an IdMap, removing from it, and making it flat again.

#include <algorithm>

#include "base/fail.h"
#include "graph/id_interner.h"
#include "graph/id_map.h"
#include "graph/names.h"

namespace hopwave {

IdMap IdMap::Lacking(const IdMap& ids) const {
  IdInterner unknown;
  for (uint32_t index = 0; index < ids.size(); ++index) {
    const VertexId id = ids.IdAt(Position{index});
    if (Find(id)) continue;
    if (size() > 0 && !has_string_ids() &&
        std::holds_alternative<std::string_view>(CheckedId(id))) {
      Fail(ErrorCode::kInvalidArgument,
           "the graph's ids are integers, and {} is not one; write it in plain digits, or load the "
           "graph again with it",
           QuoteId(id));
    }
    unknown.Number(id);
  }
  return std::move(unknown).Sort().ids;
}

IdMap IdMap::Joined(const IdMap& first, const IdMap& second, bool strings) {
  const auto arrays = std::make_shared<IdArrays>();
  if (strings) arrays->text_offsets.push_back(0);
  Array<uint32_t> order;
  for (const IdMap* map : {&first, &second}) {
    for (uint32_t n = 0; n < map->size(); ++n) order.push_back(arrays->size + map->NthLeast(n));
    map->Reserve(*arrays);
    for (uint32_t index = 0; index < map->size(); ++index) map->CopyId(index, *arrays);
  }
  IdMap joined;
  joined.ids_ = arrays;
  const auto less = [&](uint32_t a, uint32_t b) { return joined.IsLess(a, b); };
  const auto middle = order.begin() + first.size();
  // Integers that join strings are in order no longer.
  if (strings && !second.has_string_ids()) std::sort(middle, order.end(), less);
  arrays->ascending.resize(order.size());
  std::merge(middle, order.end(), order.begin(), middle, arrays->ascending.begin(), less);
  return IdMap(std::move(*arrays));
}

IdMap IdMap::Appended(const IdMap& more) const {
  if (more.size() == 0) return *this;
  CheckVertexCount(uint64_t{size()} + more.size());
  const bool strings = has_string_ids() || more.has_string_ids();
  IdMap run = Joined({}, more, strings);
  if (size() == 0) return run;
  IdMap longer = *this;
  longer.size_ += run.size();
  longer.labels_are_ids_ &= run.labels_are_ids_;
  for (; !longer.runs_.empty() && longer.runs_.back().size() <= 2 * uint64_t{run.size()};
       longer.runs_.pop_back()) {
    run = Joined(longer.runs_.back(), run, strings);
  }
  longer.runs_.push_back(run);
  return longer;
}

IdMap IdMap::Without(std::span<const uint32_t> ascending_positions) const {
  if (ascending_positions.empty()) return *this;
  Array<uint32_t> all(removed().size() + ascending_positions.size());
  std::ranges::merge(removed(), ascending_positions, all.begin());
  IdMap shorter = *this;
  shorter.removed_ = std::make_shared<const Array<uint32_t>>(std::move(all));
  return shorter;
}

IdMap IdMap::Flat() const {
  if (runs_.empty() && removed_ == nullptr) return *this;
  constexpr uint32_t kGone = UINT32_MAX;
  IdArrays arrays;
  if (has_string_ids()) arrays.text_offsets.push_back(0);
  Reserve(arrays);
  Array<uint32_t> moved_to(size(), 0);
  for (const uint32_t index : removed()) moved_to[index] = kGone;
  Array<uint32_t> appended;
  for (uint32_t index = 0; index < size(); ++index) {
    if (moved_to[index] == kGone) continue;
    moved_to[index] = arrays.size;
    CopyId(index, arrays);
    if (index >= ids_->size) appended.push_back(index);
  }

  std::ranges::sort(appended, [&](uint32_t a, uint32_t b) { return IsLess(a, b); });
  arrays.ascending.reserve(arrays.size);
  auto next = appended.begin();
  for (uint32_t n = 0; n < ids_->size; ++n) {
    const uint32_t index = NthLeast(n);
    for (; next != appended.end() && IsLess(*next, index); ++next) {
      arrays.ascending.push_back(moved_to[*next]);
    }
    if (moved_to[index] != kGone) arrays.ascending.push_back(moved_to[index]);
  }
  for (; next != appended.end(); ++next) arrays.ascending.push_back(moved_to[*next]);
  return IdMap(std::move(arrays));
}

const IdMap& IdMap::RunWith(uint32_t& index) const {
  index -= ids_->size;
  const IdMap* run = runs_.data();
  for (; index >= run->size(); ++run) index -= run->size();
  return *run;
}

std::optional<Position> IdMap::FindAppended(const VertexId& id) const {
  uint32_t first = size();
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
    first -= run->size();
    if (const std::optional<Position> found = run->FindInArrays(id)) {
      const Position position{first + IndexOf(*found)};
      return IsRemoved(position) ? std::nullopt : std::optional(position);
    }
  }
  return std::nullopt;
}

}  // namespace hopwave
