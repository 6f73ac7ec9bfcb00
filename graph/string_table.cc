#include "graph/string_table.h"

#include <algorithm>
#include <cstring>

namespace hopwave {
namespace {

std::string_view TextAt(const char* kept) {
  uint16_t length = 0;
  std::memcpy(&length, kept, sizeof(length));
  return {kept + sizeof(length), length};
}

// Eight bytes from `start`, as a number that orders as they do.
uint64_t KeyOf(std::string_view text, size_t start) {
  uint64_t key = 0;
  text.copy(reinterpret_cast<char*>(&key), sizeof(key), start);
  return __builtin_bswap64(key);
}

}  // namespace

std::optional<uint32_t> StringTable::Find(std::string_view text, uint32_t hash) const {
  for (size_t i = Probe(Home(hash), hash); slots_[i].text != nullptr; i = Probe(After(i), hash)) {
    if (TextAt(slots_[i].text) == text) return slots_[i].number;
  }
  return std::nullopt;
}

void StringTable::Insert(std::string_view text, uint32_t hash, uint32_t number) {
  if (size_ == slots_.size() / 4 * 3) {
    const Array<Slot> old = std::exchange(slots_, Array<Slot>(2 * slots_.size()));
    for (const Slot& slot : old) {
      if (slot.text != nullptr) Place(slot);
    }
  }
  Place({Keep(text), hash, number});
  ++size_;
}

void StringTable::Place(Slot slot) {
  size_t index = Home(slot.hash);
  while (slots_[index].text != nullptr) index = After(index);
  slots_[index] = slot;
}

const char* StringTable::Keep(std::string_view text) {
  constexpr size_t kMostDoublings = 14;
  const auto length = static_cast<uint16_t>(text.size());
  const size_t bytes = sizeof(length) + length;
  if (blocks_.empty() || blocks_.back().size() + bytes > blocks_.back().capacity()) {
    const size_t room = size_t{256} << std::min(blocks_.size(), kMostDoublings);
    blocks_.emplace_back().reserve(std::max(bytes, room));
  }
  Array<char>& block = blocks_.back();
  block.resize(block.size() + bytes);
  char* kept = &block[block.size() - bytes];
  std::memcpy(kept, &length, sizeof(length));
  text.copy(kept + sizeof(length), length);
  return kept;
}

// Most comparisons are settled by the bytes just after the prefix that all share, with no miss.
Array<std::pair<std::string_view, uint32_t>> StringTable::TakeSorted() {
  struct Keyed {
    uint64_t key;
    const char* text;
    uint32_t number;
  };
  Array<Keyed> keyed;
  keyed.reserve(size_);
  for (const Slot& slot : slots_) {
    if (slot.text != nullptr) keyed.push_back({0, slot.text, slot.number});
  }
  slots_ = Array<Slot>();

  std::string_view shared = keyed.empty() ? "" : TextAt(keyed[0].text);
  for (size_t i = 1; i < keyed.size() && !shared.empty(); ++i) {
    shared = {shared.begin(), std::ranges::mismatch(shared, TextAt(keyed[i].text)).in1};
  }
  for (Keyed& entry : keyed) entry.key = KeyOf(TextAt(entry.text), shared.size());
  std::sort(keyed.begin(), keyed.end(), [](const Keyed& a, const Keyed& b) {
    return a.key != b.key ? a.key < b.key : TextAt(a.text) < TextAt(b.text);
  });

  Array<std::pair<std::string_view, uint32_t>> entries;
  entries.reserve(size_);
  for (const Keyed& entry : keyed) entries.emplace_back(TextAt(entry.text), entry.number);
  return entries;
}

}  // namespace hopwave
