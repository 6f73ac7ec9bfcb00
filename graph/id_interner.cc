#include "graph/id_interner.h"

#include <algorithm>
#include <string>

#include "base/fail.h"
#include "graph/names.h"

namespace hopwave {
namespace {

constexpr size_t kTextBlockBytes = size_t{64} << 10;

// Returns the ids in order, and notes in `positions` where each number went.
template <typename Id>
Array<Id> SortNumbered(Array<std::pair<Id, uint32_t>> numbered, Array<uint32_t>& positions) {
  std::sort(numbered.begin(), numbered.end());
  Array<Id> ids(numbered.size());
  positions.resize(numbered.size());
  for (uint32_t position = 0; position < numbered.size(); ++position) {
    ids[position] = numbered[position].first;
    positions[numbered[position].second] = position;
  }
  return ids;
}

}  // namespace

template <typename Id>
uint32_t IdInterner::Insert(Table<Id>& table, Id id) {
  const size_t number = integers_.size() + strings_.size();
  CheckVertexCount(number + 1);
  // A table that grows by itself is left corrupt when the budget refuses the allocation.
  if (table.size() >= table.capacity() / 4 * 3) {
    Table<Id> larger(std::max<size_t>(64, 2 * table.capacity()));
    larger.insert(table.begin(), table.end());
    table.swap(larger);
  }
  return table.emplace(id, static_cast<uint32_t>(number)).first->second;
}

uint32_t IdInterner::Number(int64_t id) {
  const auto found = integers_.find(id);
  return found != integers_.end() ? found->second : Insert(integers_, id);
}

uint32_t IdInterner::Number(std::string_view id) {
  if (const auto integer = ParseIntegerId(id)) return Number(*integer);
  if (const auto found = strings_.find(id); found != strings_.end()) return found->second;
  if (id.empty()) Fail(ErrorCode::kInvalidArgument, "an id is empty; give every edge two ids");
  CheckText("id", id, kMaxIdBytes);
  return Insert(strings_, Keep(id));
}

SortedIds IdInterner::Sort() && {
  SortedIds sorted;
  if (strings_.empty()) {
    Array<std::pair<int64_t, uint32_t>> numbered(integers_.begin(), integers_.end());
    integers_ = {};
    sorted.ids = IdMap::Integers(SortNumbered(std::move(numbered), sorted.positions));
    return sorted;
  }
  Array<std::pair<std::string_view, uint32_t>> numbered;
  numbered.reserve(strings_.size() + integers_.size());
  numbered.assign(strings_.begin(), strings_.end());
  for (const auto& [id, number] : integers_) {
    numbered.emplace_back(Keep(std::to_string(id)), number);
  }
  integers_ = {};
  strings_ = {};
  sorted.ids = IdMap::Strings(SortNumbered(std::move(numbered), sorted.positions));
  return sorted;
}

std::string_view IdInterner::Keep(std::string_view text) {
  if (text_.empty() || text_.back().size() + text.size() > kTextBlockBytes) {
    text_.emplace_back().reserve(kTextBlockBytes);
  }
  Array<char>& block = text_.back();
  return {&*block.insert(block.end(), text.begin(), text.end()), text.size()};
}

}  // namespace hopwave
