// Reading the array in a NumPy .npy file.
#pragma once

#include <cstdint>
#include <optional>

#include "base/memory.h"
#include "graph/readers/npy_header.h"

namespace hopwave {

struct NpyArray {
  NpyHeader header;  // Never big-endian.
  Array<char> data;
};

// Reads a file to its end, and raises as ReadNpyHeader() does unless it is exactly one array. Where
// `file_size` is known, a wrong size is refused before anything is allocated.
NpyArray ReadNpy(ReadBytes read, std::optional<uint64_t> file_size = std::nullopt);

// Raises kInvalidArgument unless the bytes `found` after a header are as many as it calls for.
void CheckNpyDataSize(uint64_t found, uint64_t expected);

// Reverses each element of `width` bytes.
void SwapBytes(Array<char>& data, size_t width);

// For an array of any integers. Raises kInvalidArgument for a uint64 that does not fit.
NpyArray WidenToInt64(const NpyArray& integers);

}  // namespace hopwave
