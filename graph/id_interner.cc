#include "graph/id_interner.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/fail.h"
#include "graph/names.h"

namespace hopwave {
namespace {

// Returns the ids of sorted entries, and notes in `positions` where each number went.
template <typename Id, typename Entry>
Array<Id> Unzip(Array<Entry> entries, Array<uint32_t>& positions) {
  Array<Id> ids(entries.size());
  positions.resize(entries.size());
  for (uint32_t position = 0; position < entries.size(); ++position) {
    const auto& [id, number] = entries[position];
    ids[position] = id;
    positions[number] = position;
  }
  return ids;
}

}  // namespace

VertexId CheckedId(const VertexId& id) {
  const auto* text = std::get_if<std::string_view>(&id);
  if (text == nullptr) return id;
  if (const auto integer = ParseIntegerId(*text)) return *integer;
  if (text->empty()) Fail(ErrorCode::kInvalidArgument, "an id is empty; give every edge two ids");
  CheckText("id", *text, kMaxIdBytes);
  return id;
}

uint32_t IdInterner::Number(const VertexId& id) {
  const VertexId checked = CheckedId(id);
  const auto* text = std::get_if<std::string_view>(&checked);
  return text == nullptr ? NumberInteger(std::get<int64_t>(checked))
                         : NumberString(*text, StringTable::Hash(*text));
}

void IdInterner::NumberAll(std::span<const VertexId> ids, uint32_t* numbers) {
  std::array<uint32_t, kBatch> hashes{};
  for (size_t i = 0; i < ids.size(); ++i) {
    if (const auto* text = std::get_if<std::string_view>(&ids[i])) {
      hashes[i] = StringTable::Hash(*text);
      strings_.PrefetchSlot(hashes[i]);
    } else {
      integers_.prefetch(std::get<int64_t>(ids[i]));
    }
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    if (std::holds_alternative<std::string_view>(ids[i])) strings_.PrefetchText(hashes[i]);
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    const auto* text = std::get_if<std::string_view>(&ids[i]);
    numbers[i] =
        text == nullptr ? NumberInteger(std::get<int64_t>(ids[i])) : NumberString(*text, hashes[i]);
  }
}

uint32_t IdInterner::NumberInteger(int64_t id) {
  if (const auto found = integers_.find(id); found != integers_.end()) return found->second;
  // A table that grows by itself is left corrupt when the budget refuses the allocation.
  if (integers_.size() >= integers_.capacity() / 4 * 3) {
    IntegerTable larger(std::max<size_t>(64, 2 * integers_.capacity()));
    larger.insert(integers_.begin(), integers_.end());
    integers_.swap(larger);
  }
  return integers_.emplace(id, NextNumber()).first->second;
}

uint32_t IdInterner::NumberString(std::string_view id, uint32_t hash) {
  if (const auto number = strings_.Find(id, hash)) return *number;
  const uint32_t number = NextNumber();
  strings_.Insert(id, hash, number);
  return number;
}

uint32_t IdInterner::NextNumber() const {
  const size_t number = integers_.size() + strings_.size();
  CheckVertexCount(number + 1);
  return static_cast<uint32_t>(number);
}

SortedIds IdInterner::Sort() && {
  SortedIds sorted;
  if (strings_.size() == 0) {
    Array<std::pair<int64_t, uint32_t>> entries(integers_.begin(), integers_.end());
    integers_ = IntegerTable();
    std::sort(entries.begin(), entries.end());
    sorted.ids = IdMap::Integers(Unzip<int64_t>(std::move(entries), sorted.positions));
    return sorted;
  }
  for (const auto& [id, number] : integers_) {
    const std::string text = std::to_string(id);
    strings_.Insert(text, StringTable::Hash(text), number);
  }
  integers_ = IntegerTable();
  sorted.ids = IdMap::Strings(Unzip<std::string_view>(strings_.TakeSorted(), sorted.positions));
  return sorted;
}

}  // namespace hopwave
