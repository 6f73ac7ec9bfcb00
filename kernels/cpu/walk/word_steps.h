// What a sweep does to the 64 rows of one word, in plain C++ and with AVX-512.
//
// `chosen` has a bit for each of the rows that take part. The arrays have an entry for all 64.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "kernels/cpu/dispatch.h"
#include "kernels/walk/edges.h"

#ifdef __SSE2__
// g++ 12 takes the intrinsics' undefined lanes for a mistake (GCC bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

namespace hopwave::cpu {

inline constexpr uint32_t kVerticesPerLine = kCacheLine / sizeof(Vertex);

struct PlainSteps {
  // The rows whose byte is more than `count`, which is less than UINT8_MAX.
  static Word Above(const uint8_t* bytes, uint32_t count) {
    Word above = 0;
#ifdef __SSE2__
    const __m128i least = _mm_set1_epi8(static_cast<char>(count + 1));
#pragma GCC unroll 4
    for (uint32_t i = 0; i < kWordBits; i += sizeof(least)) {
      const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
      const int mask = _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(some, least), some));
      above |= static_cast<Word>(mask) << i;
    }
#else
    for (uint32_t i = 0; i < kWordBits; ++i) above |= Word{bytes[i] > count} << i;
#endif
    return above;
  }

  // The rows in whose word `bits` do not have that value.
  static Word Unlike(const Word* words, Word bits, Word value) {
    Word rows = 0;
    for (uint32_t i = 0; i < kWordBits; ++i) rows |= Word{(words[i] & bits) != value} << i;
    return rows;
  }

  static uint32_t Sum(Word chosen, const uint8_t* degrees) {
    uint32_t sum = 0;
    ForEachBit(chosen, [&](uint32_t i) { sum += degrees[i]; });
    return sum;
  }

  // The chosen rows whose vertex is in `bits`.
  static Word Test(Word chosen, const Vertex* vertices, const Word* bits) {
    Word hits = 0;
    ForEachBit(chosen, [&](uint32_t i) { hits |= Word{TestBit(bits, vertices[i])} << i; });
    return hits;
  }

  // The index of the first of any number of vertices that is in `bits`, or else their count.
  static size_t FirstIn(const Word* bits, std::span<const Vertex> vertices) {
#pragma GCC unroll 8
    for (size_t i = 0; i < vertices.size(); ++i) {
      if (TestBit(bits, vertices[i])) return i;
    }
    return vertices.size();
  }

  static void Copy(Word chosen, const Vertex* from, Vertex* to) {
    ForEachBit(chosen, [&](uint32_t i) { to[i] = from[i]; });
  }

  // Writes the chosen entries end to end.
  static void Pack(Word chosen, const Vertex* from, Vertex* to) {
    ForEachBit(chosen, [&](uint32_t i) { *to++ = from[i]; });
  }

  // Likewise, of first, first + 1 and so on.
  static void List(Word chosen, uint32_t first, uint32_t* to) {
    ForEachBit(chosen, [&](uint32_t i) { *to++ = first + i; });
  }
};

#ifdef HOPWAVE_AVX512

struct Avx512Steps {
  HOPWAVE_AVX512 static Word Above(const uint8_t* bytes, uint32_t count) {
    return _mm512_cmpgt_epu8_mask(_mm512_loadu_si512(bytes),
                                  _mm512_set1_epi8(static_cast<char>(count)));
  }

  HOPWAVE_AVX512 static Word Unlike(const Word* words, Word bits, Word value) {
    const __m512i mask = _mm512_set1_epi64(static_cast<int64_t>(bits));
    const __m512i wanted = _mm512_set1_epi64(static_cast<int64_t>(value));
    Word rows = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < kWordBits; i += kLanes / 2) {
      const __m512i some = _mm512_and_si512(_mm512_loadu_si512(words + i), mask);
      rows |= Word{_mm512_cmpneq_epi64_mask(some, wanted)} << i;
    }
    return rows;
  }

  HOPWAVE_AVX512 static uint32_t Sum(Word chosen, const uint8_t* degrees) {
    return _mm512_reduce_add_epi64(
        _mm512_sad_epu8(_mm512_maskz_loadu_epi8(chosen, degrees), _mm512_setzero_si512()));
  }

  HOPWAVE_AVX512 static Word Test(Word chosen, const Vertex* vertices, const Word* bits) {
    if (std::popcount(chosen) < kFewestToGather) return PlainSteps::Test(chosen, vertices, bits);
    Word hits = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < kWordBits; i += kLanes) {
      hits |= Word{TestLanes(chosen >> i, vertices + i, bits)} << i;
    }
    return hits;
  }

  HOPWAVE_AVX512 static size_t FirstIn(const Word* bits, std::span<const Vertex> vertices) {
    static_assert(kLanes <= kNeighborPadding);
    for (size_t i = 0; i < vertices.size(); i += kLanes) {
      const uint32_t lanes = (1U << std::min<size_t>(vertices.size() - i, kLanes)) - 1;
      const uint32_t hits = TestLanes(lanes, &vertices[i], bits);
      if (hits != 0) return i + std::countr_zero(hits);
    }
    return vertices.size();
  }

  HOPWAVE_AVX512 static void Copy(Word chosen, const Vertex* from, Vertex* to) {
#pragma GCC unroll 4
    for (uint32_t i = 0; i < kWordBits; i += kLanes) {
      _mm512_mask_storeu_epi32(to + i, chosen >> i, _mm512_loadu_si512(from + i));
    }
  }

  HOPWAVE_AVX512 static void Pack(Word chosen, const Vertex* from, Vertex* to) {
#pragma GCC unroll 4
    for (uint32_t i = 0; i < kWordBits; i += kLanes) {
      to = Append(chosen >> i, _mm512_loadu_si512(from + i), to);
    }
  }

  HOPWAVE_AVX512 static void List(Word chosen, uint32_t first, uint32_t* to) {
    const __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < kWordBits; i += kLanes) {
      const __m512i start = _mm512_set1_epi32(static_cast<int>(first + i));
      to = Append(chosen >> i, _mm512_add_epi32(start, lanes), to);
    }
  }

 private:
  static constexpr uint32_t kLanes = 16;

  // A gather takes as long for one lane as for all.
  static constexpr int kFewestToGather = 24;

  // It reads the bitset in halves of words. A rotation counts modulo their width.
  HOPWAVE_AVX512 static __mmask16 TestLanes(__mmask16 chosen, const Vertex* vertices,
                                            const Word* bits) {
    const __m512i some = _mm512_loadu_si512(vertices);
    const __m512i halves = _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), chosen,
                                                       _mm512_srli_epi32(some, 5), bits, 4);
    return _mm512_test_epi32_mask(_mm512_rorv_epi32(halves, some), _mm512_set1_epi32(1));
  }

  // Compressing straight to memory is microcoded on some processors.
  HOPWAVE_AVX512 static uint32_t* Append(__mmask16 chosen, __m512i values, uint32_t* to) {
    const int count = std::popcount(chosen);
    _mm512_mask_storeu_epi32(to, (1U << count) - 1, _mm512_maskz_compress_epi32(chosen, values));
    return to + count;
  }
};

template <typename Work>
HOPWAVE_AVX512 void WithAvx512Steps(Work work) {
  work(Avx512Steps{});
}

#endif

template <typename Work>
HOPWAVE_HOT void WithPlainSteps(Work work) {
  work(PlainSteps{});
}

// Calls work(steps), compiled whole for the best steps that this processor has.
template <typename Work>
void WithSteps(Work work) {
#ifdef HOPWAVE_AVX512
  if (HasAvx512()) return WithAvx512Steps(work);
#endif
  WithPlainSteps(work);
}

// The degree sum of the `chosen` rows of a word.
template <typename Steps>
uint64_t DegreeSum(const Edges& edges, uint32_t first_row, Word chosen) {
  uint64_t sum = 0;
  for (const Adjacency& side : std::span(edges.side, edges.sides)) {
    const uint8_t* const degrees = side.degrees + first_row;
    const Word others =
        chosen & (Steps::Above(degrees, kLongRow - 1) | side.changes.Among(first_row));
    sum += Steps::Sum(chosen & ~others, degrees);
    ForEachBit(others, [&](uint32_t i) { sum += side.Degree(first_row + i); });
  }
  return sum;
}

}  // namespace hopwave::cpu
