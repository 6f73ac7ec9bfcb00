// Choosing the instruction set at run time, so that one binary suits every x86-64 machine.
#pragma once

// Compiles a function, with all that it calls inlined, once for AVX2, BMI2 and POPCNT and once for
// the baseline. The loader picks one. Such a function must not throw.
//
// Sanitizer builds have the baseline only: the choice is made before ThreadSanitizer has started,
// which crashes it, and instrumenting so much inlined code takes minutes.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define HOPWAVE_HOT
#elif defined(__x86_64__) && !defined(__clang__)
#define HOPWAVE_HOT __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define HOPWAVE_HOT __attribute__((flatten))
#endif

// Marks a function that is written for AVX-512, and may be called only if HasAvx512(). Sanitizers
// cannot see into its loads, so they check the plain code in its place.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define HOPWAVE_AVX512 __attribute__((flatten, target("avx512f,avx512bw,avx512vl,bmi,bmi2,popcnt")))

namespace hopwave::cpu {

inline bool HasAvx512() {
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("bmi2");
}

}  // namespace hopwave::cpu
#endif
