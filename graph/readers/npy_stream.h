// The elements of a .npy file, a piece at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "base/memory.h"
#include "graph/readers/npy_header.h"

namespace hopwave {

// Each piece lasts until the next call, and has kNpyPiece elements unless fewer are asked for or
// left. Raises kInvalidArgument for a file that ends before its array does, or after it.
class NpyStream {
 public:
  static constexpr uint64_t kNpyPiece = uint64_t{1} << 14;

  // Reads the header. `read` is as a ReadBytes.
  explicit NpyStream(std::function<size_t(std::span<char>)> read);

  const NpyHeader& header() const { return header_; }
  uint64_t left() const { return left_; }

  // "(2, 5)", for messages.
  std::string ShapeText() const;

  std::span<const char> NextBytes(uint64_t most = kNpyPiece);

  // Raises unless the elements are integers that fit.
  std::span<const int64_t> NextIntegers(uint64_t most = kNpyPiece);

  // For integers, and floats of 4 or 8 bytes.
  std::span<const double> NextReals();

 private:
  void CheckEnd();

  std::function<size_t(std::span<char>)> read_;
  NpyHeader header_;
  uint64_t left_;
  Array<char> bytes_;
  Array<int64_t> integers_;
  Array<double> reals_;
};

}  // namespace hopwave
