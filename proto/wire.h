// The conventions of hopwave.proto that the server and the client share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace hopwave::wire {

static_assert(std::endian::native == std::endian::little, "arrays are sent as they lie in memory");

// A streamed message carries about this much.
inline constexpr size_t kChunkBytes = size_t{1} << 20;

// A server takes no larger message. It leaves room for a search from millions of sources.
inline constexpr size_t kMaxRequestBytes = size_t{16} << 20;

// Nor more pairs or searches in one batch.
inline constexpr size_t kMaxBatchItems = size_t{1} << 20;

// What one id adds to a message, at most.
template <typename Id>
size_t EncodedSize(const Id& id) {
  if constexpr (std::is_integral_v<Id>) {
    return sizeof(Id);
  } else {
    constexpr size_t kTagAndLength = 6;
    return id.size() + kTagAndLength;
  }
}

// Cuts `count` rows into chunks, given row_bytes(row), and calls send(part) for each. Then
// part(column) is the chunk's rows of a span, or nothing if that has none at all.
template <typename RowBytes, typename Send>
void ForEachChunk(size_t count, RowBytes row_bytes, Send send) {
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    for (size_t bytes = 0; end < count && bytes < kChunkBytes; ++end) bytes += row_bytes(end);
    send([=](auto column) { return column.empty() ? column : column.subspan(begin, end - begin); });
  }
}

// Calls send(piece) for each chunk of an array of numbers, and once for an empty one.
template <typename T, typename Send>
void ForEachChunk(std::span<const T> numbers, Send send) {
  do {
    const auto piece = numbers.first(std::min(numbers.size(), kChunkBytes / sizeof(T)));
    send(piece);
    numbers = numbers.subspan(piece.size());
  } while (!numbers.empty());
}

template <typename T>
std::string Pack(std::span<const T> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

// Fills in a VertexIds message.
template <typename Id>
void PutIds(std::span<const Id> ids, auto& message) {
  if constexpr (std::is_same_v<Id, uint32_t>) {
    message.set_uint32s(Pack(ids));
  } else if constexpr (std::is_same_v<Id, int64_t>) {
    message.set_int64s(Pack(ids));
  } else {
    for (const Id& id : ids) message.add_text(id.data(), id.size());
  }
}

// Appends the numbers in `bytes` to a vector. Returns false, and appends nothing, if `bytes` is not
// a whole number of them.
template <typename Vector>
[[nodiscard]] bool Unpack(std::string_view bytes, Vector& numbers) {
  constexpr size_t kWidth = sizeof(typename Vector::value_type);
  if (bytes.size() % kWidth != 0) return false;
  if (bytes.empty()) return true;
  const size_t old_size = numbers.size();
  numbers.resize(old_size + bytes.size() / kWidth);
  std::memcpy(numbers.data() + old_size, bytes.data(), bytes.size());
  return true;
}

// Keeps gRPC initialised until the process ends. Otherwise the last of its objects to be destroyed
// shuts it down, which after a large write waits up to 10 s for a poller.
void KeepGrpcRunning();

// `text` with '?' for each sequence of bytes that is not valid UTF-8, which a `string` field must
// be.
std::string ToValidUtf8(std::string_view text);

}  // namespace hopwave::wire
