// The functions that code compiled with -fsanitize=thread calls, in place of libtsan's. Host code
// in a .cu file reaches them from any thread, so the atomics are real ones.

#include <cstddef>
#include <cstdint>

#include "tests/emulator/races.h"

using hopwave::emulator::Access;
using hopwave::emulator::CheckAccess;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define CHECK_ACCESS(access, address, bytes) \
  CheckAccess<Access::access>(address, bytes, __builtin_return_address(0))

#define PLAIN_HOOKS(bytes)                                                        \
  void __tsan_read##bytes(void* address) { CHECK_ACCESS(kRead, address, bytes); } \
  void __tsan_write##bytes(void* address) { CHECK_ACCESS(kWrite, address, bytes); }

#define UPDATE_HOOK(bits, T, name, builtin)                                     \
  T __tsan_atomic##bits##_##name(volatile T* address, T value, int /*order*/) { \
    CHECK_ACCESS(kAtomicWrite, address, sizeof(T));                             \
    return builtin(address, value, __ATOMIC_SEQ_CST);                           \
  }

#define COMPARE_HOOK(bits, T, name)                                                           \
  bool __tsan_atomic##bits##_##name(volatile T* address, T* expected, T value, int /*order*/, \
                                    int /*failure_order*/) {                                  \
    CHECK_ACCESS(kAtomicWrite, address, sizeof(T));                                           \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,     \
                                       __ATOMIC_SEQ_CST);                                     \
  }

#define ATOMIC_HOOKS(bits, T)                                                     \
  T __tsan_atomic##bits##_load(const volatile T* address, int /*order*/) {        \
    CHECK_ACCESS(kAtomicRead, address, sizeof(T));                                \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                            \
  }                                                                               \
  void __tsan_atomic##bits##_store(volatile T* address, T value, int /*order*/) { \
    CHECK_ACCESS(kAtomicWrite, address, sizeof(T));                               \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                           \
  }                                                                               \
  UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)                             \
  UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)                             \
  UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)                             \
  UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)                             \
  UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)                               \
  UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)                             \
  COMPARE_HOOK(bits, T, compare_exchange_strong)                                  \
  COMPARE_HOOK(bits, T, compare_exchange_weak)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_vptr_update(void** /*slot*/, void* /*table*/) {}

void __tsan_read_range(void* address, size_t bytes) { CHECK_ACCESS(kRead, address, bytes); }
void __tsan_write_range(void* address, size_t bytes) { CHECK_ACCESS(kWrite, address, bytes); }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)

}  // extern "C"
