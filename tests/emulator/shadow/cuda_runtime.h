// Found before the toolkit's header when a .cu file is compiled as C++. It adds what nvcc would
// have supplied, so an intrinsic that is missing here fails to compile.
#pragma once

#include_next <cuda_runtime.h>

#include <atomic>
#include <bit>
#include <concepts>
#include <cstdint>
#include <source_location>
#include <span>
#include <type_traits>

#include "tests/emulator/device_calls.h"

#define __launch_bounds__(...)
// The toolkit defines it as nothing, which would quietly give each thread a copy of its own.
#undef __shared__

namespace hopwave::emulator {

using Site = std::source_location;

// Arguments reach a real kernel without touching memory, so fetching them is kept from the hooks.
template <typename Call>
[[gnu::no_sanitize_thread]] void EnterKernel(const void* call) {
  (*static_cast<const Call*>(call))();
}

template <typename... Params>
cudaError_t LaunchKernel(const cudaLaunchConfig_t* config, void (*kernel)(Params...),
                         std::type_identity_t<Params>... params) {
  static_assert((std::is_trivially_copyable_v<Params> && ...), "arguments are copied as bytes");
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a parameter may well be a pointer.
  static_assert((sizeof(Params) + ... + 0) <= 32764, "a kernel's arguments are limited in size");
  const auto call = [=]() __attribute__((no_sanitize_thread)) { kernel(params...); };
  static_assert(alignof(decltype(call)) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__);
  return EnqueueKernel(*config, &EnterKernel<decltype(call)>, std::as_bytes(std::span(&call, 1)));
}

template <typename T>
concept Shuffled = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <Shuffled T>
T ShuffleValue(unsigned mask, T value, unsigned source, Site site) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const uint64_t bits = Shuffle(mask, std::bit_cast<Bits>(value), source, site);
  return std::bit_cast<T>(static_cast<Bits>(bits));
}

// Grids are one-dimensional, so code that uses .y or .z does not compile.
struct Coordinate {
  unsigned x;
};

namespace builtins {

// Constant names for the variables in grid.h. They are constant in each thread's eyes, and reading
// a constant calls no race hook.
extern const Coordinate threadIdx asm("hopwave_emulator_thread_index");
extern const Coordinate blockIdx asm("hopwave_emulator_block_index");
extern const Coordinate blockDim asm("hopwave_emulator_block_size");
extern const Coordinate gridDim asm("hopwave_emulator_grid_size");

inline void __syncthreads(Site site = Site::current()) { SyncBlock(false, site); }

inline int __syncthreads_count(int predicate, Site site = Site::current()) {
  return SyncBlock(predicate != 0, site);
}

inline int __syncthreads_or(int predicate, Site site = Site::current()) {
  return SyncBlock(predicate != 0, site) != 0;
}

inline void __syncwarp(unsigned mask = ~0U, Site site = Site::current()) { SyncWarp(mask, site); }

inline unsigned __ballot_sync(unsigned mask, int predicate, Site site = Site::current()) {
  return Ballot(mask, predicate != 0, site);
}

inline int __any_sync(unsigned mask, int predicate, Site site = Site::current()) {
  return Ballot(mask, predicate != 0, site) != 0;
}

template <Shuffled T>
T __shfl_sync(unsigned mask, T value, int source, Site site = Site::current()) {
  return ShuffleValue(mask, value, static_cast<unsigned>(source) % kWarpSize, site);
}

template <Shuffled T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, Site site = Site::current()) {
  const unsigned lane = threadIdx.x % kWarpSize;
  return ShuffleValue(mask, value, lane >= delta ? lane - delta : lane, site);
}

inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }

template <std::integral A, std::integral B>
constexpr auto min(A a, B b) {
  using Common = decltype(a + b);
  return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}

template <std::integral A, std::integral B>
constexpr auto max(A a, B b) {
  using Common = decltype(a + b);
  return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}

}  // namespace builtins
}  // namespace hopwave::emulator

using namespace hopwave::emulator::builtins;  // NOLINT(google-build-using-namespace)

// The toolkit shows this overload to nvcc alone.
template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}

// The real one erases the kernel's type, which the emulator needs in order to call it.
#define cudaLaunchKernelEx ::hopwave::emulator::LaunchKernel
