// Writing whole cache lines straight to memory, which saves reading them first.
#pragma once

#include <array>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>

#include <bit>
#endif

namespace hopwave::cpu {

// Sets out[i] to element_at(i) for each i < count. They must be whole, aligned lines.
template <typename T, typename ElementAt>
void StreamOut(T* out, uint32_t count, ElementAt element_at) {
#ifdef __SSE2__
  constexpr size_t kStoreBytes = 16;
  std::array<T, kStoreBytes / sizeof(T)> lanes;
  for (size_t i = 0; i < count; i += lanes.size()) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = element_at(i + lane);
    _mm_stream_si128(reinterpret_cast<__m128i*>(out + i), std::bit_cast<__m128i>(lanes));
  }
#else
  for (uint32_t i = 0; i < count; ++i) out[i] = element_at(i);
#endif
}

// The same for one number, whose neighbours in its line are to follow.
inline void StreamOut(int64_t* out, int64_t number) {
#ifdef __x86_64__
  _mm_stream_si64(reinterpret_cast<long long*>(out), number);
#else
  *out = number;
#endif
}

// Until a thread calls this, no other need see what it has streamed.
inline void FinishStreaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace hopwave::cpu
