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
class RemoteChunk {
 public:
  virtual ~RemoteChunk() = default;
  virtual void Fetch(std::span<std::byte> to) const = 0;
};

// Where this process sends chunks. Thread-safe.
class ChunkStore {
 public:
  virtual ~ChunkStore() = default;

  virtual uint32_t processes() const = 0;  // This one is the first.
  virtual std::shared_ptr<const RemoteChunk> Send(uint32_t process,
                                                  std::span<const std::byte> bytes) = 0;
};

// Raises kResourceExhausted unless this process has room for its share of so many bytes of chunks.
inline void RequireRoomForChunks(uint64_t bytes, const ChunkStore* store) {
  HostBudget().Require(store != nullptr ? bytes / store->processes() : bytes);
}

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

// Any call may raise what the store does.
template <typename T>
class Chunks {
 public:
  // With no store, this process holds them all.
  explicit Chunks(ChunkStore* store) : store_(store) {}
  Chunks() = default;

  ChunkStore* store() const { return store_; }
  size_t size() const { return chunks_.size(); }
  bool empty() const { return chunks_.empty(); }

  uint64_t entries() const {
    return empty() ? 0 : (size() - 1) * kEntriesPerChunk + chunks_.back().held.size();
  }

  // Whether this process holds them all.
  bool local() const { return size() < 2 || chunks_[1].remote == nullptr; }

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
    return chunk.remote ? ChunkView(Fetch(*chunk.remote)) : ChunkView(std::span(chunk.held));
  }

  // A range of every ChunkView.
  auto views() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([this](size_t i) { return (*this)[i]; });
  }

  // Removes a chunk, until it is put back.
  Array<T> Take(size_t i) {
    Chunk chunk = std::move(chunks_[i]);
    return chunk.remote ? Fetch(*chunk.remote) : std::move(chunk.held);
  }

  // The last stays here, where it can grow.
  void PutBack(size_t i, Array<T> entries) {
    const size_t holder = store_ != nullptr && i + 1 < size() ? i % store_->processes() : 0;
    if (holder == 0) {
      chunks_[i].held = std::move(entries);
    } else {
      chunks_[i].remote = store_->Send(holder, std::as_bytes(std::span(entries)));
    }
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
    std::shared_ptr<const RemoteChunk> remote;  // Instead.
  };

  static Array<T> Fetch(const RemoteChunk& remote) {
    Array<T> entries(kEntriesPerChunk);
    remote.Fetch(std::as_writable_bytes(std::span(entries)));
    return entries;
  }

  [[gnu::noinline]] void AddChunk() {
    chunks_.emplace_back();
    if (size() == 1) return;
    PutBack(size() - 2, Take(size() - 2));
    chunks_.back().held.reserve(kEntriesPerChunk);
  }

  ChunkStore* store_ = nullptr;
  std::vector<Chunk> chunks_;
};

}  // namespace hopwave
