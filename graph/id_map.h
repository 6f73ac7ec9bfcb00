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

// Immutable, and so thread-safe.
class IdMap {
 public:
  // The ids first, first + 1, ..., in no memory.
  static IdMap Range(uint32_t first, uint32_t count);

  uint32_t size() const;
  bool has_string_ids() const;

  std::optional<Position> Find(const VertexId& id) const;
  Label LabelAt(Position position) const;

  // The ids that `labels` stand for. The result borrows from `labels`, `storage` or this map.
  IdColumn Resolve(std::span<const Label> labels, IdStorage& storage) const;
};

}  // namespace hopwave
