// The vertices of one graph: users' ids, in public order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "graph/ids.h"

namespace hopwave {

// Holds ids that had to be looked up. Reused, it allocates only to grow.
struct IdStorage {
  Array<int64_t> integers;
  Array<std::string_view> strings;
};

// All that an IdMap consists of. One with neither integers nor text_offsets is a range.
struct IdArrays {
  uint32_t size = 0;
  uint32_t first = 0;            // Of a range, and otherwise 0.
  Array<int64_t> integers;       // By position.
  Array<char> text;              // The strings by position, end to end.
  Array<uint64_t> text_offsets;  // Where each starts, and then where the last ends.
  Array<uint32_t> ascending;     // The positions by ascending id. Empty if that is 0, 1, 2, ...
};

// Immutable, and so thread-safe, and cheap to copy. A default-constructed map has no vertices.
//
// A map that has been appended to shares its arrays with the one that it came from, and keeps the
// later ids in a few runs. An id that is removed keeps its position, so that no other's changes,
// until the map is made flat again.
class IdMap {
 public:
  IdMap() : IdMap(IdArrays()) {}
  IdMap(const IdMap&) = default;
  IdMap& operator=(const IdMap&) = default;

  // The ids first, first + 1, ..., in no memory. The last must be below 2^32.
  static IdMap Range(uint32_t first, uint32_t count);

  // `ids` must be distinct and ascending: integers by value, strings by bytes.
  static IdMap Integers(Array<int64_t> ids);
  static IdMap Strings(std::span<const std::string_view> ids);

  // A range whose length a user chose. Raises if its ids do not fit, or if a graph of that many
  // vertices could not fit in HostBudget().
  static IdMap Declared(uint32_t first, uint64_t count);

  // Rebuilds a map from its arrays(), in linear time. They need not be trusted: anything that is
  // not a whole map raises kInvalidArgument.
  // `binary` strings need not be UTF-8.
  static IdMap FromArrays(IdArrays arrays, bool binary = false);
  const IdArrays& arrays() const { return *ids_; }  // Before anything was appended or removed.

  // A map whose i-th id is this one's positions[i]-th. `positions` must be a permutation.
  IdMap Reordered(std::span<const uint32_t> positions) const;

  // Those of `ids` that it lacks, ascending. Raises kInvalidArgument for an id that is not valid,
  // and for a string if this map has integers.
  IdMap Lacking(const IdMap& ids) const;

  // These cost what they change, over many calls. Labels may change with the first. `more` is flat.
  IdMap Appended(const IdMap& more) const;
  IdMap Without(std::span<const uint32_t> ascending_positions) const;

  // The ids that are left, in one set of arrays.
  IdMap Flat() const;

  uint32_t size() const { return size_; }  // With those that were removed.
  bool has_string_ids() const { return !ids_->text_offsets.empty(); }
  bool is_range() const { return !has_string_ids() && ids_->integers.empty() && runs_.empty(); }

  std::span<const uint32_t> removed() const {
    return removed_ ? *removed_ : std::span<const uint32_t>();
  }
  bool IsRemoved(Position position) const {
    return removed_ && std::ranges::binary_search(*removed_, IndexOf(position));
  }

  // Takes "30" for 30 in a graph of integers, and 7 for "7" in a graph of strings.
  std::optional<Position> Find(const VertexId& id) const;

  // The same for ids[first], ids[first + 1], ..., and faster, since their cache misses overlap. It
  // gives each position's index, or kAbsent.
  static constexpr uint32_t kAbsent = UINT32_MAX;
  void FindEach(const IdColumn& ids, size_t first, std::span<uint32_t> found) const;

  // A string borrows from this map.
  VertexId IdAt(Position position) const;

  bool labels_are_ids() const { return labels_are_ids_; }
  Label LabelAt(Position position) const {
    const auto index = static_cast<uint32_t>(position);
    return labels_are_ids_ ? static_cast<Label>(IntegerAt(index)) : index;
  }

  // The ids that `labels` stand for. The result borrows from `labels`, `storage` or this map. Where
  // all the graph's ids are in [0, 2^32), it is `labels` itself.
  IdColumn Resolve(std::span<const Label> labels, IdStorage& storage) const;

 private:
  explicit IdMap(IdArrays arrays);

  int64_t IntegerAt(uint32_t index) const {
    if (index >= ids_->size) return RunWith(index).IntegerAt(index);
    return ids_->integers.empty() ? int64_t{ids_->first} + index : ids_->integers[index];
  }
  const IdMap& RunWith(uint32_t& index) const;  // Makes it an index into that.
  static IdMap Joined(const IdMap& first, const IdMap& second, bool strings);
  std::optional<Position> FindInArrays(const VertexId& id) const;
  std::optional<Position> FindAppended(const VertexId& id) const;
  std::string_view StringAt(uint32_t index) const;
  uint32_t NthLeast(uint32_t n) const { return ids_->ascending.empty() ? n : ids_->ascending[n]; }
  bool IsLess(uint32_t a, uint32_t b) const;
  void Reserve(IdArrays& copy) const;
  void CopyId(uint32_t index, IdArrays& copy) const;

  template <typename Id, typename At>
  std::optional<Position> Search(Id id, At at) const;
  std::optional<Position> FindInteger(int64_t id) const;
  std::optional<Position> FindString(std::string_view id) const;

  std::shared_ptr<const IdArrays> ids_;
  // Each is less than half as long as the one before. An id that returned is in them twice, and
  // the later is found first.
  std::vector<IdMap> runs_;
  std::shared_ptr<const Array<uint32_t>> removed_;
  uint32_t size_;
  bool labels_are_ids_ = true;
};

}  // namespace hopwave
