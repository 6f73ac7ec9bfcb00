#include "graph/id_map.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/fail.h"

namespace hopwave {
namespace {

// Offsets in both directions, the numbering both ways, and one search's depths and parents.
constexpr uint64_t kBytesPerVertex = 32;

}  // namespace

IdMap IdMap::Range(uint32_t first, uint32_t count) {
  IdMap map;
  map.first_ = first;
  map.size_ = count;
  return map;
}

IdMap IdMap::Integers(Array<int64_t> ids) {
  if (ids.empty()) return {};
  IdMap map;
  map.size_ = static_cast<uint32_t>(ids.size());
  map.labels_are_ids_ = ids.front() >= 0 && ids.back() <= UINT32_MAX;
  if (map.labels_are_ids_ && ids.back() - ids.front() + 1 == map.size_) {
    map.first_ = static_cast<uint32_t>(ids.front());
  } else {
    map.integers_ = std::move(ids);
  }
  return map;
}

IdMap IdMap::Strings(std::span<const std::string_view> ids) {
  IdMap map;
  map.size_ = static_cast<uint32_t>(ids.size());
  map.labels_are_ids_ = false;
  map.text_offsets_.reserve(ids.size() + 1);
  map.text_offsets_.push_back(0);
  for (const auto id : ids) map.text_offsets_.push_back(map.text_offsets_.back() + id.size());
  map.text_.resize(map.text_offsets_.back());
  char* next = map.text_.data();
  for (const auto id : ids) next = std::copy(id.begin(), id.end(), next);
  return map;
}

IdMap IdMap::Declared(uint32_t first, uint64_t count) {
  const uint64_t most = std::min(kMaxVertices, (uint64_t{1} << 32) - first);
  if (count > most) {
    Fail(ErrorCode::kInvalidArgument,
         "{} vertices are declared, and a graph holds at most {}; correct the count", count, most);
  }
  try {
    HostBudget().Require(count * kBytesPerVertex);
  } catch (const Error& error) {
    Fail(error.code(), "{} vertices are declared: {}", count, error.what());
  }
  return Range(first, static_cast<uint32_t>(count));
}

std::optional<Position> IdMap::Find(const VertexId& id) const {
  if (const auto* integer = std::get_if<int64_t>(&id)) {
    return has_string_ids() ? FindString(std::to_string(*integer)) : FindInteger(*integer);
  }
  const auto text = std::get<std::string_view>(id);
  if (has_string_ids()) return FindString(text);
  const auto integer = ParseIntegerId(text);
  return integer ? FindInteger(*integer) : std::nullopt;
}

IdColumn IdMap::Resolve(std::span<const Label> labels, IdStorage& storage) const {
  if (labels_are_ids_) return labels;
  if (has_string_ids()) {
    ResizeForOverwrite(storage.strings, labels.size());
    for (size_t i = 0; i < labels.size(); ++i) storage.strings[i] = StringAt(labels[i]);
    return std::span<const std::string_view>(storage.strings);
  }
  ResizeForOverwrite(storage.integers, labels.size());
  for (size_t i = 0; i < labels.size(); ++i) storage.integers[i] = integers_[labels[i]];
  return std::span<const int64_t>(storage.integers);
}

std::string_view IdMap::StringAt(uint32_t index) const {
  return {text_.data() + text_offsets_[index], text_offsets_[index + 1] - text_offsets_[index]};
}

std::optional<Position> IdMap::FindInteger(int64_t id) const {
  if (integers_.empty()) {
    if (id < first_ || id - first_ >= size_) return std::nullopt;
    return static_cast<Position>(id - first_);
  }
  const auto found = std::lower_bound(integers_.begin(), integers_.end(), id);
  if (found == integers_.end() || *found != id) return std::nullopt;
  return static_cast<Position>(found - integers_.begin());
}

std::optional<Position> IdMap::FindString(std::string_view id) const {
  const uint64_t* starts = text_offsets_.data();
  const uint64_t* found = std::partition_point(starts, starts + size_, [&](const uint64_t& start) {
    return StringAt(static_cast<uint32_t>(&start - starts)) < id;
  });
  const auto index = static_cast<uint32_t>(found - starts);
  if (index == size_ || StringAt(index) != id) return std::nullopt;
  return Position{index};
}

}  // namespace hopwave
