// Long lists that are held, worked on and freed a chunk at a time: a graph's edges as they were
// read, and their weights and types. Where a server has several processes, they hold the chunks in
// turn.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "base/memory.h"

namespace hopwave {

// Every chunk but the last has this many entries.
inline constexpr size_t kEntriesPerChunk = size_t{1} << 18;

// Bytes that another process holds until this is destroyed.
class Parcel {
 public:
  virtual ~Parcel() = default;
  virtual void Fetch(std::span<std::byte> to) const = 0;
};

// Where this process sends chunks. Thread-safe.
class Depot {
 public:
  virtual ~Depot() = default;

  virtual uint32_t processes() const = 0;  // This one is the first.
  virtual std::shared_ptr<const Parcel> Send(uint32_t process,
                                             std::span<const std::byte> bytes) = 0;
};

// Like HostBudget(), a depot is the whole process's. It starts with none.
void SetDepot(Depot* depot);

// Null if it is this process's turn to hold the chunk.
std::shared_ptr<const Parcel> SendInTurn(size_t chunk, std::span<const std::byte> bytes);

// Raises kResourceExhausted unless this process has room for its share of so many bytes of chunks.
void RequireRoomForChunks(uint64_t bytes);

// A chunk to read: where it lies, or in a copy that was fetched.
template <typename T>
class ChunkView : public std::span<const T> {
 public:
  ChunkView() = default;
  explicit ChunkView(std::span<const T> held) : std::span<const T>(held) {}
  explicit ChunkView(Array<T>&& fetched) : std::span<const T>(fetched), copy_(std::move(fetched)) {}

  ChunkView(ChunkView&&) noexcept = default;
  ChunkView& operator=(ChunkView&&) noexcept = default;

 private:
  Array<T> copy_;
};

// Any call may raise what the depot does.
template <typename T>
class Chunks {
 public:
  size_t size() const { return chunks_.size(); }
  bool empty() const { return chunks_.empty(); }

  uint64_t entries() const {
    return empty() ? 0 : (size() - 1) * kEntriesPerChunk + chunks_.back().held.size();
  }

  // Whether this process holds them all.
  bool local() const { return size() < 2 || chunks_[1].parcel == nullptr; }

  // Only a short list's chunk grows by steps.
  void Append(T entry) {
    if (empty() || chunks_.back().held.size() == kEntriesPerChunk) [[unlikely]] {
      AddChunk();
    }
    chunks_.back().held.push_back(entry);
  }

  void AppendAll(std::span<const T> entries) {
    while (!entries.empty()) {
      Append(entries.front());
      Array<T>& last = chunks_.back().held;
      const auto rest = entries.subspan(1);
      const auto fitting = rest.first(std::min(rest.size(), kEntriesPerChunk - last.size()));
      if (last.size() + fitting.size() > last.capacity()) {
        last.reserve(std::bit_ceil(last.size() + fitting.size()));
      }
      last.insert(last.end(), fitting.begin(), fitting.end());
      entries = rest.subspan(fitting.size());
    }
  }

  ChunkView<T> operator[](size_t i) const {
    const Chunk& chunk = chunks_[i];
    return chunk.parcel ? ChunkView(Fetch(*chunk.parcel)) : ChunkView(std::span(chunk.held));
  }

  // A range of every ChunkView.
  auto views() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([this](size_t i) { return (*this)[i]; });
  }

  // Removes a chunk, until it is put back.
  Array<T> Take(size_t i) {
    Chunk chunk = std::move(chunks_[i]);
    return chunk.parcel ? Fetch(*chunk.parcel) : std::move(chunk.held);
  }

  // The last stays here, where it can grow.
  void PutBack(size_t i, Array<T> entries) {
    if (i + 1 < size()) chunks_[i].parcel = SendInTurn(i, std::as_bytes(std::span(entries)));
    if (chunks_[i].parcel == nullptr) chunks_[i].held = std::move(entries);
  }

  // Calls change(span) on each chunk, in order.
  template <typename Change>
  void ChangeEach(Change change) {
    for (size_t i = 0; i < size(); ++i) {
      Array<T> entries = Take(i);
      change(std::span(entries));
      PutBack(i, std::move(entries));
    }
  }

 private:
  struct Chunk {
    Array<T> held;
    std::shared_ptr<const Parcel> parcel;  // Instead.
  };

  static Array<T> Fetch(const Parcel& parcel) {
    Array<T> entries(kEntriesPerChunk);
    parcel.Fetch(std::as_writable_bytes(std::span(entries)));
    return entries;
  }

  [[gnu::noinline]] void AddChunk() {
    chunks_.emplace_back();
    if (size() == 1) return;
    PutBack(size() - 2, Take(size() - 2));
    chunks_.back().held.reserve(kEntriesPerChunk);
  }

  std::vector<Chunk> chunks_;
};

}  // namespace hopwave
