// A hash table from strings to numbers, for tables far larger than the cache.
#pragma once

#include <absl/hash/hash.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/memory.h"
#include "base/prefetch.h"

namespace hopwave {

// A look-up misses the cache twice, at its slot and at its text. Abseil's tables can prefetch only
// the first, so this one probes linearly and lets its caller prefetch each in turn.
class StringTable {
 public:
  static uint32_t Hash(std::string_view text) {
    return static_cast<uint32_t>(absl::Hash<std::string_view>()(text));
  }

  size_t size() const { return size_; }

  void PrefetchSlot(uint32_t hash) const { Prefetch(&slots_[Home(hash)]); }
  void PrefetchText(uint32_t hash) const { Prefetch(slots_[Probe(Home(hash), hash)].text); }

  std::optional<uint32_t> Find(std::string_view text, uint32_t hash) const;

  // Copies `text`, which must be new, and shorter than 64 KiB.
  void Insert(std::string_view text, uint32_t hash, uint32_t number);

  // The entries by their bytes. They borrow from the table, which can then only be destroyed.
  Array<std::pair<std::string_view, uint32_t>> TakeSorted();

 private:
  struct Slot {
    const char* text = nullptr;  // Two bytes of length, and then the bytes.
    uint32_t hash = 0;
    uint32_t number = 0;
  };

  size_t Home(uint32_t hash) const { return hash * (slots_.size() / 2) >> 31; }
  size_t After(size_t index) const { return (index + 1) & (slots_.size() - 1); }

  // The first slot from `index` on that is empty or has this hash.
  size_t Probe(size_t index, uint32_t hash) const {
    while (slots_[index].text != nullptr && slots_[index].hash != hash) index = After(index);
    return index;
  }

  void Place(Slot slot);
  const char* Keep(std::string_view text);

  Array<Slot> slots_ = Array<Slot>(16);  // A power of two, and at most three quarters full.
  size_t size_ = 0;
  std::vector<Array<char>> blocks_;  // They never grow, since slots point into them.
};

}  // namespace hopwave
