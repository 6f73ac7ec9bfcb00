// The vertices of one graph: users' ids, in public order.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/memory.h"
#include "graph/ids.h"

namespace hopwave {

// Holds ids that had to be looked up. Reused, it allocates only to grow.
struct IdStorage {
  Array<int64_t> integers;
  Array<std::string_view> strings;
};

// Immutable, and so thread-safe. A default-constructed map has no vertices.
class IdMap {
 public:
  // The ids first, first + 1, ..., in no memory. The last must be below 2^32.
  static IdMap Range(uint32_t first, uint32_t count);

  // `ids` must be distinct and ascending: integers by value, strings by bytes.
  static IdMap Integers(Array<int64_t> ids);
  static IdMap Strings(std::span<const std::string_view> ids);

  // A range whose length a user chose. Raises if its ids do not fit, or if a graph of that many
  // vertices could not fit in HostBudget().
  static IdMap Declared(uint32_t first, uint64_t count);

  uint32_t size() const { return size_; }
  bool has_string_ids() const { return !text_offsets_.empty(); }

  // Takes "30" for 30 in a graph of integers, and 7 for "7" in a graph of strings.
  std::optional<Position> Find(const VertexId& id) const;

  Label LabelAt(Position position) const {
    const auto index = static_cast<uint32_t>(position);
    if (!labels_are_ids_) return index;
    return integers_.empty() ? first_ + index : static_cast<Label>(integers_[index]);
  }

  // The ids that `labels` stand for. The result borrows from `labels`, `storage` or this map. Where
  // all the graph's ids are in [0, 2^32), it is `labels` itself.
  IdColumn Resolve(std::span<const Label> labels, IdStorage& storage) const;

 private:
  std::string_view StringAt(uint32_t index) const;
  std::optional<Position> FindInteger(int64_t id) const;
  std::optional<Position> FindString(std::string_view id) const;

  uint32_t size_ = 0;
  bool labels_are_ids_ = true;
  uint32_t first_ = 0;  // Of a range, which is a map with neither integers nor text.
  Array<int64_t> integers_;
  Array<char> text_;
  Array<uint64_t> text_offsets_;
};

}  // namespace hopwave
