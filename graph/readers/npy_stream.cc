#include "graph/readers/npy_stream.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace hopwave {
namespace {

template <typename In, typename Out>
void Widen(std::span<const char> bytes, Array<Out>& out) {
  out.resize(bytes.size() / sizeof(In));
  for (size_t i = 0; i < out.size(); ++i) {
    In value;
    std::memcpy(&value, &bytes[i * sizeof(In)], sizeof(In));
    out[i] = static_cast<Out>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
  }
}

template <typename Signed, typename Out>
void WidenIntegers(char kind, std::span<const char> bytes, Array<Out>& out) {
  kind == 'i' ? Widen<Signed>(bytes, out) : Widen<std::make_unsigned_t<Signed>>(bytes, out);
}

template <typename Out>
void WidenIntegers(NpyType type, std::span<const char> bytes, Array<Out>& out) {
  if (type.bytes == 1) WidenIntegers<int8_t>(type.kind, bytes, out);
  if (type.bytes == 2) WidenIntegers<int16_t>(type.kind, bytes, out);
  if (type.bytes == 4) WidenIntegers<int32_t>(type.kind, bytes, out);
  if (type.bytes == 8) WidenIntegers<int64_t>(type.kind, bytes, out);
}

void CheckNpyDataSize(uint64_t found, uint64_t expected) {
  if (found < expected) {
    Fail(ErrorCode::kInvalidArgument,
         "the file is cut off: its shape takes {} bytes of data, and it has {}; copy or save it "
         "again",
         expected, found);
  }
  if (found > expected) {
    Fail(ErrorCode::kInvalidArgument,
         "the file goes on after its array, perhaps with another; save each to a file of its own");
  }
}

}  // namespace

NpyStream::NpyStream(std::function<size_t(std::span<char>)> read)
    : read_(std::move(read)),
      header_(ReadNpyHeader(read_)),
      left_(header_.DataBytes() / header_.type.bytes) {
  if (left_ == 0) CheckEnd();
}

std::string NpyStream::ShapeText() const {
  constexpr size_t kMostAxes = 8;
  const auto axes = std::span(header_.shape).first(std::min(header_.shape.size(), kMostAxes));
  return fmt::format("({}{})", fmt::join(axes, ", "),
                     header_.shape.size() > kMostAxes ? "..." : "");
}

std::span<const char> NpyStream::NextBytes(uint64_t most) {
  const uint64_t count = std::min({most, kNpyPiece, left_});
  bytes_.resize(count * header_.type.bytes);
  if (const size_t found = read_(bytes_); found < bytes_.size()) {
    const uint64_t before = header_.DataBytes() - left_ * header_.type.bytes;
    CheckNpyDataSize(before + found + read_(bytes_), header_.DataBytes());
  }
  left_ -= count;
  if (left_ == 0) CheckEnd();
  for (size_t at = 0; header_.big_endian && at < bytes_.size(); at += header_.type.bytes) {
    std::ranges::reverse(std::span(bytes_).subspan(at, header_.type.bytes));
  }
  return bytes_;
}

std::span<const int64_t> NpyStream::NextIntegers(uint64_t most) {
  const NpyType type = header_.type;
  if (type.kind != 'i' && type.kind != 'u') {
    Fail(ErrorCode::kInvalidArgument,
         "the array holds {}, and ids in an array must be integers; convert it with "
         "array.astype('int64'), or save it as text",
         type.Name());
  }
  WidenIntegers(type, NextBytes(most), integers_);
  for (const int64_t value : integers_) {
    if (type.kind == 'i' || value >= 0) continue;
    Fail(ErrorCode::kInvalidArgument,
         "the array holds {}, which no int64 does; was a negative number made unsigned?",
         static_cast<uint64_t>(value));
  }
  return integers_;
}

std::span<const double> NpyStream::NextReals() {
  if (header_.type.kind != 'f') {
    WidenIntegers(header_.type, NextBytes(), reals_);
  } else if (header_.type.bytes == sizeof(float)) {
    Widen<float>(NextBytes(), reals_);
  } else if (header_.type.bytes == sizeof(double)) {
    Widen<double>(NextBytes(), reals_);
  } else {
    Fail(ErrorCode::kInvalidArgument, "the values are {}; convert them with astype('float32')",
         header_.type.Name());
  }
  return reals_;
}

void NpyStream::CheckEnd() {
  char surplus = 0;
  CheckNpyDataSize(read_({&surplus, 1}), 0);
}

}  // namespace hopwave
