// Numbering ids that are too wide or too scattered to index a table.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/memory.h"
#include "graph/id_map.h"

namespace hopwave {

struct SortedIds {
  IdMap ids;
  Array<uint32_t> positions;  // For each number, the position of its id.
};

// Numbers distinct ids from 0, as they first appear.
class IdInterner {
 public:
  uint32_t Number(int64_t id);

  // Text that spells an integer is that integer. Raises kInvalidArgument unless `id` is 1 to
  // kMaxIdBytes bytes of UTF-8.
  uint32_t Number(std::string_view id);

  // The ids are all strings if any one is.
  SortedIds Sort() &&;

 private:
  template <typename Id>
  using Table = absl::flat_hash_map<Id, uint32_t, absl::Hash<Id>, std::equal_to<Id>,
                                    HostAllocator<std::pair<const Id, uint32_t>>>;

  template <typename Id>
  uint32_t Insert(Table<Id>& table, Id id);
  std::string_view Keep(std::string_view text);

  Table<int64_t> integers_;
  Table<std::string_view> strings_;
  std::vector<Array<char>> text_;  // Blocks that never grow, since `strings_` points into them.
};

}  // namespace hopwave
