#include "engine/bfs/result_columns.h"

#include <algorithm>
#include <bit>

#include "engine/runtime/result_memory.h"

namespace hopwave {
namespace {

size_t ColumnsIn(ResultColumns::Layout layout) { return layout.parents ? 3 : 2; }

}  // namespace

SearchColumns ResultColumns::Columns(Layout layout) {
  const std::span<uint32_t> block = BlockFor(layout);
  const size_t entries = block.size() / ColumnsIn(layout);
  const auto column = [&](size_t i) { return block.subspan(i * entries, entries); };
  return {column(0), column(1), layout.parents ? column(2) : std::span<Label>()};
}

void ResultColumns::Reserve(Layout layout, uint64_t entries, uint64_t most,
                            const std::shared_ptr<Scheduler>& scheduler) {
  if (entries <= Columns(layout).vertices.size()) return;
  Array<uint32_t>& block = BlockFor(layout) =
      layout.pageable ? Array<uint32_t>() : NewResultArray(scheduler);
  // Pinning takes far longer than a search, so results of about one size share a size of block.
  const size_t rounded = std::min(std::bit_ceil(entries), most) * ColumnsIn(layout);
  const bool rounds = !layout.pageable && rounded * sizeof(uint32_t) <= HostBudget().available();
  block.resize(rounds ? rounded : entries * ColumnsIn(layout));
}

}  // namespace hopwave
