// Asking for a cache line before it is needed. Any address will do: none faults.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hopwave {

enum class Use {
  kRead,
  kReadLater,  // The line stops short of the first cache.
  kReadOnce,   // The line pushes nothing out of the outer caches.
  kWrite,
};

template <Use kUse = Use::kRead>
void Prefetch(const void* address) {
  constexpr int kLocality = kUse == Use::kReadOnce ? 0 : kUse == Use::kReadLater ? 2 : 3;
  __builtin_prefetch(address, kUse == Use::kWrite ? 1 : 0, kLocality);
  // g++ takes a function that only prefetches for one with no effect, and drops the calls to it.
  asm volatile("");
}

// For an element that may lie past the array's end, or an array that may be null. Adding to the
// pointer would then be undefined.
template <Use kUse = Use::kRead, typename T>
void PrefetchAt(const T* array, size_t index) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(array) + index * sizeof(T);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Prefetch<kUse>(reinterpret_cast<const void*>(address));
}

}  // namespace hopwave
