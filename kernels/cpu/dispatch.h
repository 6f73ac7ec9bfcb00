// Choosing the instruction set at run time, so that one binary suits every x86-64 machine.
#pragma once

// Compiles a function, with all that it calls inlined, once for AVX2, BMI2 and POPCNT and once for
// the baseline. The loader picks one. It does so before ThreadSanitizer has started, which crashes
// it, and so those builds have the baseline only. Such a function must not throw.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define HOPWAVE_HOT __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define HOPWAVE_HOT __attribute__((flatten))
#endif
