// Host memory that is reserved before it is allocated. Whatever grows with a graph or a result
// lives in an Array, so that work that does not fit is refused instead of killing the process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace hopwave {

// A count of bytes in use, against a limit. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t limit) : limit_(limit) {}

  // Raises kResourceExhausted, with the numbers, if `bytes` more would pass the limit.
  void Reserve(uint64_t bytes);
  void Release(uint64_t bytes) { used_ -= bytes; }

  // Raises as Reserve() does but keeps nothing: for refusing work before it starts.
  void Require(uint64_t bytes) const { CheckRoom(used_, bytes); }

  uint64_t used() const { return used_; }
  uint64_t limit() const { return limit_; }
  uint64_t available() const;  // 0 if the limit was lowered past what is in use.
  void set_limit(uint64_t limit) { limit_ = limit; }

 private:
  void CheckRoom(uint64_t used, uint64_t bytes) const;

  std::atomic<uint64_t> limit_;
  std::atomic<uint64_t> used_ = 0;
};

// The machine's memory, or its container's if that is less.
uint64_t HostMemory();

// The budget of this process. Its limit starts at nine tenths of HostMemory().
MemoryBudget& HostBudget();

// Counts memory that lies outside any Array against a budget, for as long as it lives.
class Charge {
 public:
  Charge() = default;
  explicit Charge(uint64_t bytes,
                  MemoryBudget& budget = HostBudget());  // Raises as Reserve() does.

  Charge(Charge&& other) noexcept { *this = std::move(other); }
  Charge& operator=(Charge&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Charge() {
    if (budget_ != nullptr) budget_->Release(bytes_);
  }

 private:
  MemoryBudget* budget_ = nullptr;
  uint64_t bytes_ = 0;
};

// Memory that is kept for later calls. HostBudget() does not count it as in use. It gives way
// instead, so that the two together stay within the limit.
class SpareMemory {
 public:
  // Gives back all but `bytes`, and returns what is left. Any thread that allocates may call it, so
  // it must not wait.
  virtual uint64_t KeepOnly(uint64_t bytes) = 0;

 protected:
  ~SpareMemory() = default;
};

// A process has at most one, or null. Set it while no other thread allocates.
void SetSpareMemory(SpareMemory* spare);

// Charged to HostBudget() and aligned to a cache line. Large blocks come from MapBlock().
void* AllocateHost(size_t bytes);
void FreeHost(void* block, size_t bytes) noexcept;

// Another place for an Array to lie, such as pinned memory. It keeps its own account.
class MemorySource {
 public:
  virtual ~MemorySource() = default;
  virtual void* Allocate(size_t bytes) = 0;
  virtual void Free(void* block) noexcept = 0;
};

// A source moves with its array, and a copy of the array lies in ordinary memory.
template <typename T>
struct HostAllocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  HostAllocator() = default;
  explicit HostAllocator(std::shared_ptr<MemorySource> from) : source(std::move(from)) {}
  template <typename U>
  HostAllocator(const HostAllocator<U>& other) : source(other.source) {}

  T* allocate(size_t count) {
    const size_t bytes = count * sizeof(T);
    return static_cast<T*>(source ? source->Allocate(bytes) : AllocateHost(bytes));
  }
  void deallocate(T* block, size_t count) noexcept {
    auto* const bytes = static_cast<void*>(block);
    source ? source->Free(bytes) : FreeHost(bytes, count * sizeof(T));
  }
  HostAllocator select_on_container_copy_construction() const { return {}; }

  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const HostAllocator&) const = default;

  std::shared_ptr<MemorySource> source;  // Null for AllocateHost().
};

// Every result is written into one of these, wherever it is to leave from. Unlike std::vector's,
// Array(n) and resize(n) leave numbers uninitialised.
template <typename T>
using Array = std::vector<T, HostAllocator<T>>;

// Makes the array for a result of so many bytes, in the memory that it is to leave from. An empty
// one stands for ordinary memory.
using ResultRoom = std::function<Array<std::byte>(size_t bytes)>;

// Sizes a reused array whose old contents do not matter, without copying them.
template <typename T>
void ResizeForOverwrite(Array<T>& array, size_t size) {
  if (size > array.capacity()) array = Array<T>(array.get_allocator());
  array.resize(size);
}

}  // namespace hopwave
