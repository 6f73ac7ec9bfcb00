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

// For an array of any integers. Raises kInvalidArgument for a uint64 that does not fit.
NpyArray WidenToInt64(const NpyArray& integers);

}  // namespace hopwave
