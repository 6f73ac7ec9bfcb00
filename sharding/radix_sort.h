// Sorting the neighbours of a few rows.
#pragma once

#include <cstdint>
#include <span>

namespace hopwave {

// `keys` have at most `bits` bits, and `scratch` has room for as many.
void RadixSort(std::span<uint32_t> keys, uint32_t bits, uint32_t* scratch);

}  // namespace hopwave
