#include "graph/id_interner.h"

#include <algorithm>
#include <array>
#include <locale>
#include <string>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr size_t kTextBlockBytes = size_t{64} << 10;

bool IsUtf8(std::string_view id) {
  static const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* bytes = reinterpret_cast<const char8_t*>(id.data());
  const char8_t* read = nullptr;
  std::array<char32_t, kMaxIdBytes> points;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  const auto result = decoder.in(state, bytes, bytes + id.size(), read, points.data(),
                                 points.data() + points.size(), written);
  // Older libstdc++ lets surrogates through, and protobuf does not.
  return result == std::codecvt_base::ok &&
         std::none_of(points.data(), written, [](char32_t c) { return c >= 0xd800 && c < 0xe000; });
}

void CheckId(std::string_view id) {
  constexpr auto kCode = ErrorCode::kInvalidArgument;
  if (id.empty()) Fail(kCode, "an id is empty; give every edge two ids");
  if (id.size() > kMaxIdBytes) {
    Fail(kCode, "an id has {} bytes, and the limit is {}; shorten {}", id.size(), kMaxIdBytes,
         Quote(id));
  }
  if (!IsUtf8(id)) Fail(kCode, "the id {} is not UTF-8; convert the input to UTF-8", Quote(id));
}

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
  if (number == kMaxVertices) {
    Fail(ErrorCode::kResourceExhausted, "a graph holds at most {} vertices; split this one",
         kMaxVertices);
  }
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
  CheckId(id);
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
