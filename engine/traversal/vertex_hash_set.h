// A VertexTable and the memory behind it.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "base/memory.h"
#include "kernels/bfs/vertex_table.h"

namespace hopwave {

class VertexHashSet {
 public:
  // For looking up vertices that are mostly not there. A sparse bitset of hashes turns nearly all
  // of those away, where a probe of the table would often take a step that was not predicted.
  struct Lookup {
    bool Contains(Vertex vertex) const {
      const uint64_t hash = table.HashOf(vertex, kSieveBits);
      return (sieve[hash / kWordBits] >> hash % kWordBits & 1) != 0 && table.Contains(vertex);
    }

    const Word* sieve;
    VertexTable table;
  };

  // For a loop of insertions. Unlike the set's members, which any store may alias, a copy of this
  // stays in registers.
  struct Inserter {
    // Returns whether it is new.
    bool operator()(Vertex vertex) const {
      const uint64_t hash = table.HashOf(vertex, kSieveBits);
      sieve[hash / kWordBits] |= Word{1} << hash % kWordBits;
      return std::exchange(slots[table.SlotOf(vertex)], vertex) == kNoVertex;
    }

    Word* sieve;
    Vertex* slots;
    VertexTable table;
  };

  static uint64_t SlotsFor(uint64_t room) {
    return std::bit_ceil(std::max<uint64_t>(4 * room, 256));
  }

  // Holds `vertices` and no others, with `room` for so many in all. That takes time in proportion
  // to `room`, whatever it held before.
  void Assign(std::span<const Vertex> vertices, uint64_t room) {
    ResizeForOverwrite(slots_, SlotsFor(room));
    std::ranges::fill(slots_, kNoVertex);
    sieve_.assign((slots_.size() << kSieveBits) / kWordBits, 0);
    table_ = {slots_.data(), static_cast<uint32_t>(std::countr_zero(slots_.size()))};
    std::ranges::for_each(vertices, inserter());
  }

  bool HasRoom(uint64_t room) const { return SlotsFor(room) <= slots_.size(); }

  Inserter inserter() { return {sieve_.data(), slots_.data(), table_}; }

  const VertexTable& table() const { return table_; }
  Lookup lookup() const { return {sieve_.data(), table_}; }

 private:
  static constexpr uint32_t kSieveBits = 4;  // It has 2^this bits for each slot.

  Array<Word> sieve_;
  Array<Vertex> slots_;
  VertexTable table_{};
};

}  // namespace hopwave
