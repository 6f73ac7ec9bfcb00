// Numbering ids that are too wide or too scattered to index a table.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/memory.h"
#include "graph/id_map.h"
#include "graph/string_table.h"

namespace hopwave {

struct SortedIds {
  IdMap ids;
  Array<uint32_t> positions;  // For each number, the position of its id.
};

// An id as the interner takes it: an integer if its text spells one. Raises kInvalidArgument unless
// a string is 1 to kMaxIdBytes bytes of UTF-8.
VertexId CheckedId(const VertexId& id);

// Numbers distinct ids from 0, as they first appear.
class IdInterner {
 public:
  static constexpr size_t kBatch = 64;

  // Raises as CheckedId() does.
  uint32_t Number(const VertexId& id);

  // The same for at most kBatch ids from CheckedId(). Their cache misses overlap, which makes this
  // several times as fast in a large graph.
  void NumberAll(std::span<const VertexId> ids, uint32_t* numbers);

  // The ids are all strings if any one is.
  SortedIds Sort() &&;

 private:
  using IntegerTable = absl::flat_hash_map<int64_t, uint32_t, absl::Hash<int64_t>, std::equal_to<>,
                                           HostAllocator<std::pair<const int64_t, uint32_t>>>;

  uint32_t NumberInteger(int64_t id);
  uint32_t NumberString(std::string_view id, uint32_t hash);
  uint32_t NextNumber() const;

  IntegerTable integers_;
  StringTable strings_;
};

}  // namespace hopwave
