// A VertexTable and the memory behind it.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "base/memory.h"
#include "kernels/vertex_table.h"

namespace hopwave {

// Most lookups are of vertices that are not there. It is kept so empty that they seldom take a
// second step, which the processor would not have predicted.
class VertexHashSet {
 public:
  static uint64_t SlotsFor(uint64_t room) {
    return std::bit_ceil(std::max<uint64_t>(4 * room, 256));
  }

  // Holds `vertices` and no others, with `room` for so many in all. That takes time in proportion
  // to `room`, whatever it held before.
  void Assign(std::span<const Vertex> vertices, uint64_t room) {
    ResizeForOverwrite(slots_, SlotsFor(room));
    std::ranges::fill(slots_, kNoVertex);
    table_ = {slots_.data(), static_cast<uint32_t>(std::countr_zero(slots_.size()))};
    for (const Vertex vertex : vertices) Insert(vertex);
  }

  bool HasRoom(uint64_t room) const { return SlotsFor(room) <= slots_.size(); }

  // Returns whether it is new.
  bool Insert(Vertex vertex) {
    Vertex& slot = slots_[table_.SlotOf(vertex)];
    return std::exchange(slot, vertex) == kNoVertex;
  }

  const VertexTable& table() const { return table_; }

 private:
  Array<Vertex> slots_;
  VertexTable table_{};
};

}  // namespace hopwave
