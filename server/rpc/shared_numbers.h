// Lending a reply's ids, distances and labels, in the 64 bits that clients hold them in.
#pragma once

#include <optional>
#include <span>

#include "graph/ids.h"
#include "hopwave/v1/ids.pb.h"
#include "server/memory/call_memory.h"

namespace hopwave::server {

// Each gives nothing for numbers that are to be sent instead, as strings and short runs are. The
// client hands back any that a reply does not name.
class SharedNumbers {
 public:
  SharedNumbers(const CallMemory& memory, Scheduler& scheduler)
      : memory_(memory), scheduler_(scheduler) {}

  // `wide` is empty, or else is where they already lie in that form.
  std::optional<v1::SharedBytes> Of(const IdColumn& numbers,
                                    const Array<std::byte>& wide = {}) const;

  // 0 for each of the first level, 1 for each of the next, and so on.
  std::optional<v1::SharedBytes> DistancesOf(std::span<const uint64_t> level_sizes) const;

 private:
  template <typename Write>
  std::optional<v1::SharedBytes> Lend(size_t count, Write write) const;

  const CallMemory& memory_;
  Scheduler& scheduler_;
};

}  // namespace hopwave::server
