// A value for each vertex that a search has met.
#pragma once

#include <bit>
#include <utility>

#include "base/memory.h"
#include "base/prefetch.h"
#include "kernels/walk/edges.h"

namespace hopwave {

// A hash table, which costs what it holds, until an array over all the vertices costs little more.
// Any other vertex has the value T{}.
template <typename T>
class VertexMap {
 public:
  explicit VertexMap(uint32_t vertices) : vertices_(vertices) { Clear(); }

  void Clear() {
    by_vertex_.clear();
    slots_.assign(kLeastSlots, {});
    size_ = 0;
  }

  T Find(Vertex vertex) const {
    return dense() ? by_vertex_[vertex] : slots_[SlotOf(vertex)].value;
  }

  // The result lasts until the next call.
  T& operator[](Vertex vertex) {
    if (!dense() && 2 * size_ == slots_.size()) Grow();
    if (dense()) return by_vertex_[vertex];
    Slot& slot = slots_[SlotOf(vertex)];
    size_ += std::exchange(slot.vertex, vertex) == kNoVertex ? 1 : 0;
    return slot.value;
  }

  // Null until it is an array.
  T* by_vertex() { return dense() ? by_vertex_.data() : nullptr; }

  void Fetch(Vertex vertex) const {
    if (dense()) Prefetch(&by_vertex_[vertex]);
  }

 private:
  static constexpr size_t kLeastSlots = 64;
  static constexpr size_t kMostVerticesPerSlot = 8;

  struct Slot {
    Vertex vertex = kNoVertex;
    T value{};
  };

  bool dense() const { return !by_vertex_.empty(); }

  size_t SlotOf(Vertex vertex) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    size_t index = vertex * kGoldenRatio >> (64 - std::countr_zero(slots_.size()));
    while (slots_[index].vertex != vertex && slots_[index].vertex != kNoVertex) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return index;
  }

  [[gnu::noinline]] void Grow() {
    std::swap(slots_, outgrown_);
    if (4 * outgrown_.size() * kMostVerticesPerSlot > vertices_) {
      by_vertex_.assign(vertices_, T{});
    } else {
      slots_.assign(4 * outgrown_.size(), {});
    }
    for (const Slot& slot : outgrown_) {
      if (slot.vertex == kNoVertex) continue;
      if (dense()) by_vertex_[slot.vertex] = slot.value;
      if (!dense()) slots_[SlotOf(slot.vertex)] = slot;
    }
  }

  uint32_t vertices_;
  Array<Slot> slots_;  // A power of two, and at most half full.
  Array<Slot> outgrown_;
  size_t size_ = 0;
  Array<T> by_vertex_;
};

}  // namespace hopwave
