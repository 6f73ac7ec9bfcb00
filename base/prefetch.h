// Asking for a cache line before it is needed. Any address will do: none faults.
#pragma once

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

}  // namespace hopwave
