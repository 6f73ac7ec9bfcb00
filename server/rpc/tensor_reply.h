// Sending a reply that streams by the rule in tensor.proto.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/resident/row_reader.h"
#include "engine/runtime/timing.h"
#include "proto/wire.h"
#include "server/rpc/replies.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {

// Add the tensors, which must last until Finish(). The first message describes them all, and their
// data follows in that order.
template <typename Response>
class TensorReply {
 public:
  using Field = v1::Tensor* (Response::*)();

  explicit TensorReply(Send<Response> send) : send_(send) {}

  // The next one to go out.
  Response& message() { return message_; }

  void Add(Field field, const Tensor& tensor) {
    Announce(field, tensor.dtype, tensor.shape);
    unsent_.emplace_back([this, field, &tensor] { Write(field, tensor.bytes); });
  }

  void Add(Field field, const RowReader& rows) {
    Announce(field, rows.dtype(), rows.shape());
    unsent_.emplace_back([this, field, &rows] {
      rows.ForEachPiece([&](std::span<const std::byte> bytes) { Write(field, bytes); });
    });
  }

  template <typename Rows>
  void Add(Field field, const std::optional<Rows>& rows) {
    if (rows) Add(field, *rows);
  }

  void Add(const Timing& timing) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    message_.mutable_timing()->set_elapsed_ms(Milliseconds(timing.elapsed).count());
    message_.mutable_timing()->set_kernel_ms(Milliseconds(timing.kernels).count());
  }

  void Flush() {
    send_(message_);
    message_.Clear();
    room_ = wire::kChunkBytes;
  }

  void Finish() {
    for (const std::function<void()>& write : unsent_) write();
    Flush();
  }

 private:
  void Announce(Field field, DType dtype, const Shape& shape) {
    v1::Tensor& description = *(message_.*field)();
    description.set_dtype(Encode(dtype));
    description.mutable_shape()->Add(shape.begin(), shape.end());
  }

  void Write(Field field, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      if (room_ == 0) Flush();
      const auto piece = bytes.first(std::min(room_, bytes.size()));
      (message_.*field)()->mutable_data()->append(reinterpret_cast<const char*>(piece.data()),
                                                  piece.size());
      room_ -= piece.size();
      bytes = bytes.subspan(piece.size());
    }
  }

  Send<Response> send_;
  Response message_;
  size_t room_ = wire::kChunkBytes;
  std::vector<std::function<void()>> unsent_;
};

}  // namespace hopwave::server
