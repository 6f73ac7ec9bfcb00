#include "engine/result_memory.h"

#include <algorithm>
#include <bit>

#include "engine/scheduler.h"

namespace hopwave {
namespace {

size_t ColumnsIn(ResultMemory::Layout layout) { return layout.parents ? 3 : 2; }

}  // namespace

SearchColumns ResultMemory::Columns(Layout layout) const {
  if (layout.pinned && !pinned_) return {};
  const size_t entries = size_ / ColumnsIn(layout);
  const auto column = [&](size_t index) {
    return std::span(block_.get() + index * entries, entries);
  };
  return {column(0), column(1), layout.parents ? column(2) : std::span<Label>()};
}

void ResultMemory::Reserve(Layout layout, uint64_t entries, uint64_t most,
                           const std::shared_ptr<Scheduler>& scheduler) {
  if (entries <= Columns(layout).vertices.size()) return;
  *this = {};
  // Pinning takes far longer than a search, so results of about one size share a size of block.
  if (layout.pinned) entries = std::min(std::bit_ceil(entries), most);
  const size_t size = entries * ColumnsIn(layout);
  if (layout.pinned) {
    const auto held = std::make_shared<Held<PinnedId, job::DropPinned>>(scheduler);
    uint32_t* start = nullptr;
    scheduler->Run(job::AddPinned{held->id, size, &start});
    block_ = {held, start};
  } else {
    const auto held = std::make_shared<Array<uint32_t>>(size);
    block_ = {held, held->data()};
  }
  size_ = size;
  pinned_ = layout.pinned;
}

}  // namespace hopwave
