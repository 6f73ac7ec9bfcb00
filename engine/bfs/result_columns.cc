#include "engine/result_memory.h"

#include <algorithm>
#include <bit>

#include "engine/scheduler.h"

namespace hopwave {
namespace {

size_t ColumnsIn(ResultMemory::Layout layout) { return layout.parents ? 3 : 2; }

}  // namespace

SearchColumns ResultMemory::Columns(Layout layout) const {
  const Block& block = layout.pinned ? pinned_ : pageable_;
  const size_t entries = block.size / ColumnsIn(layout);
  const auto column = [&](size_t i) { return std::span(block.start.get() + i * entries, entries); };
  return {column(0), column(1), layout.parents ? column(2) : std::span<Label>()};
}

void ResultMemory::Reserve(Layout layout, uint64_t entries, uint64_t most,
                           const std::shared_ptr<Scheduler>& scheduler) {
  if (entries <= Columns(layout).vertices.size()) return;
  if (!layout.pinned) {
    pageable_ = {};
    const auto held = std::make_shared<Array<uint32_t>>(entries * ColumnsIn(layout));
    pageable_ = {{held, held->data()}, held->size()};
    return;
  }
  pinned_ = {};
  // Pinning takes far longer than a search, so results of about one size share a size of block.
  const size_t rounded = std::min(std::bit_ceil(entries), most) * ColumnsIn(layout);
  const size_t size = rounded * sizeof(uint32_t) <= HostBudget().available()
                          ? rounded
                          : entries * ColumnsIn(layout);
  const auto held = std::make_shared<Held<PinnedId, job::DropPinned>>(scheduler);
  uint32_t* start = nullptr;
  scheduler->Run(job::AddPinned{held->id, size, &start});
  pinned_ = {{held, start}, size};
}

}  // namespace hopwave
