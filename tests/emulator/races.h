// Checks each memory access of a kernel: that it is in bounds, and that a barrier separates it from
// every conflicting access of another thread. The verdict does not depend on the two being close in
// time. Atomics are taken to be relaxed, and votes and shuffles order nothing, as in CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hopwave::emulator {

#ifdef HOPWAVE_EMULATOR_RACE_HOOKS
inline constexpr bool kRaceHooks = true;
#else
inline constexpr bool kRaceHooks = false;
#endif

// The scheduler reports the events that order accesses. A slot is a place for one resident block.
void NoteKernelStart(int device);
void NoteBlockStart(unsigned slot, unsigned index, std::span<const std::byte> shared);
void NoteGridBarrier();
void NoteBlockBarrier();
void NoteWarpBarrier(unsigned warp, uint32_t mask);

// Between these, the calling OS thread's accesses are those of thread threadIdx in that slot.
void StartWatching(unsigned slot);
void StopWatching();

enum class Access { kRead, kWrite, kAtomicRead, kAtomicWrite };

// Faults if the access is wrong. Does nothing on a thread that is not being watched, since host
// code in a .cu file calls the hooks too.
template <Access kAccess>
void CheckAccess(const volatile void* pointer, size_t bytes, const void* return_address);

}  // namespace hopwave::emulator
