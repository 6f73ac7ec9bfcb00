// What the emulator tells ASan and TSan. Each function does nothing in the other builds.
#pragma once

#include <cstddef>
#include <span>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#ifdef HOPWAVE_EMULATOR_TSAN
#include <sanitizer/tsan_interface.h>

extern "C" {
void AnnotateIgnoreSyncBegin(const char* file, int line);
void AnnotateIgnoreSyncEnd(const char* file, int line);
void AnnotateIgnoreWritesBegin(const char* file, int line);
void AnnotateIgnoreWritesEnd(const char* file, int line);
}
#endif

namespace hopwave::emulator {

#ifdef __SANITIZE_ADDRESS__

inline void Poison(std::span<const std::byte> bytes) {
  __asan_poison_memory_region(bytes.data(), bytes.size());
}

inline void Unpoison(std::span<const std::byte> bytes) {
  __asan_unpoison_memory_region(bytes.data(), bytes.size());
}

#else

inline void Poison(std::span<const std::byte> /*bytes*/) {}
inline void Unpoison(std::span<const std::byte> /*bytes*/) {}

#endif

#ifdef HOPWAVE_EMULATOR_TSAN

// Between these two, TSan sees neither this thread's accesses nor its locks. If it saw the
// emulator's one lock, every CUDA call would order the callers and hide their races.
inline void HideFromTsan() {
  AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

inline void ShowToTsan() {
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
  AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
}

// The order that real ranks do have: what one did before an NCCL call precedes what another does
// after waiting for it. Call both while visible to TSan.
inline char nccl_order;
inline void PublishToPeers() { __tsan_release(&nccl_order); }
inline void ObservePeers() { __tsan_acquire(&nccl_order); }

#else

inline void HideFromTsan() {}
inline void ShowToTsan() {}
inline void PublishToPeers() {}
inline void ObservePeers() {}

#endif

}  // namespace hopwave::emulator
