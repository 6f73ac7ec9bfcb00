// The header of a NumPy .npy file, as numpy.lib.format lays it out in versions 1 to 3.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopwave {

// What every such file starts with.
inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// A float of 2, 4 or 8 bytes or an integer of 1, 2, 4 or 8, unless others were asked for.
struct NpyType {
  bool operator==(const NpyType&) const = default;

  // As NumPy has it: "float32".
  std::string Name() const;

  bool is_real() const { return kind == 'f' || kind == 'i' || kind == 'u'; }

  char kind = 'f';  // NumPy's letter.
  size_t bytes = 4;
};

struct NpyHeader {
  // It fits an int64_t, as does any product of the sizes.
  uint64_t DataBytes() const;

  NpyType type;
  bool big_endian = false;
  bool fortran_order = false;  // The first axis varies fastest.
  std::vector<int64_t> shape;
};

// Fills `out` as far as a file goes, and returns the count.
using ReadBytes = absl::FunctionRef<size_t(std::span<char> out)>;

// Reads from the start of a file up to its data. Anything but a plain array of numbers, booleans or
// short strings raises kInvalidArgument, with the cause and the remedy. The caller adds the file's
// name.
NpyHeader ReadNpyHeader(ReadBytes read);

// The bytes that go before the data, in version 1. `descr` is a dtype, as Python writes it.
std::string FormatNpyHeader(std::string_view descr, std::span<const int64_t> shape);

}  // namespace hopwave
