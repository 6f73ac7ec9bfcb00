// Messages that hold only more of one tensor's data, read and written with no copy in between.
#pragma once

#include <absl/functional/function_ref.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace hopwave::server {

struct Bulk {
  // Nothing for any other message.
  static std::optional<Bulk> In(const grpc::ByteBuffer& message);

  // The message for so much more of the tensor in that field.
  static grpc::ByteBuffer Message(int field, std::span<const std::byte> data);

  void ForEachPiece(absl::FunctionRef<void(std::span<const std::byte>)> take) const;

  int field;
  size_t header_bytes;
  std::vector<grpc::Slice> slices;
};

}  // namespace hopwave::server
