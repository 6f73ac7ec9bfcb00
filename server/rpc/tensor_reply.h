// Sending a reply that streams by the rule in tensor.proto.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/stopwatch.h"
#include "engine/resident/row_reader.h"
#include "engine/runtime/timing.h"
#include "proto/records.h"
#include "proto/wire.h"
#include "server/rpc/replies.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {

// Add the tensors, which must last until Finish(). The first message describes them all, and has
// the data of those that fit or are lent. The rest follows in order.
template <typename Response>
class TensorReply {
 public:
  TensorReply(Call& call, const CallMemory& memory, Send<Response> send)
      : call_(call), memory_(memory), send_(send) {}

  // The next one to go out.
  Response& message() { return message_; }

  void Add(const std::string& field, const Tensor& tensor) {
    const auto only_piece = [&tensor](Take take) { take(tensor.bytes); };
    v1::Tensor& description = Announce(field, tensor.dtype, tensor.shape);
    if (CallMemory::Holds(tensor.bytes) && Lend(tensor.bytes, description)) return;
    Place(field, description, tensor.bytes.size(), only_piece);
  }

  void Add(const std::string& field, const RowReader& rows) {
    if (rows.whole() != nullptr) return Add(field, *rows.whole());
    Place(field, Announce(field, rows.dtype(), rows.shape()),
          ElementsOf(rows.shape()) * BytesOf(rows.dtype()),
          [&rows](Take take) { rows.ForEachPiece(take); });
  }

  template <typename Rows>
  void Add(const std::string& field, const std::optional<Rows>& rows) {
    if (rows) Add(field, *rows);
  }

  void Add(const Timing& timing) {
    message_.mutable_timing()->set_elapsed_ms(Milliseconds(timing.elapsed));
    message_.mutable_timing()->set_kernel_ms(Milliseconds(timing.kernels));
  }

  void Flush() { send_(message_); }

  void Finish() {
    Flush();
    for (const auto& [number, pieces] : unsent_) {
      pieces([&, field = number](std::span<const std::byte> piece) {
        wire::ForEachChunk(piece, [&](auto chunk) { call_.ReplyWithBulk(field, chunk); });
      });
    }
  }

 private:
  using Take = absl::FunctionRef<void(std::span<const std::byte>)>;
  using Pieces = std::function<void(Take)>;

  static const google::protobuf::FieldDescriptor* Named(const std::string& field) {
    return Response::descriptor()->FindFieldByName(field);
  }

  v1::Tensor& Announce(const std::string& field, DType dtype, const Shape& shape) {
    auto& description = static_cast<v1::Tensor&>(
        *Response::GetReflection()->MutableMessage(&message_, Named(field)));
    description.set_dtype(wire::Encode<v1::DType>(dtype));
    description.mutable_shape()->Add(shape.begin(), shape.end());
    return description;
  }

  bool Lend(const Array<std::byte>& bytes, v1::Tensor& description) const {
    if (memory_.Lend(bytes, *description.mutable_shared())) return true;
    description.clear_shared();
    return false;
  }

  // For data that was not written into a region.
  void Place(const std::string& field, v1::Tensor& description, size_t bytes, Pieces pieces) {
    if (Array<std::byte> region = memory_.NewResult(bytes); !region.empty()) {
      std::byte* next = region.data();
      pieces([&](auto piece) { next = std::copy(piece.begin(), piece.end(), next); });
      if (Lend(region, description)) return;
    }
    if (bytes > room_) {
      unsent_.emplace_back(Named(field)->number(), std::move(pieces));
      return;
    }
    room_ -= bytes;
    pieces([&](auto piece) {
      description.mutable_data()->append(reinterpret_cast<const char*>(piece.data()), piece.size());
    });
  }

  Call& call_;
  const CallMemory& memory_;
  Send<Response> send_;
  Response message_;
  size_t room_ = wire::kChunkBytes;
  std::vector<std::pair<int, Pieces>> unsent_;
};

}  // namespace hopwave::server
