// Streaming a request, by the rule in tensor.proto. Not part of the library's interface.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "client/cpp/call.h"
#include "client/cpp/messages.h"
#include "client/cpp/tensor_messages.h"
#include "proto/wire.h"

namespace hopwave::client {

// A request whose tensors and ids are cut into messages of about wire::kChunkBytes. What is added
// must outlive it.
template <typename Request>
class ChunkedRequest {
 public:
  // The first message, for the options.
  Request& operator*() { return message_; }
  Request* operator->() { return &message_; }

  void Add(v1::Tensor* (Request::*field)(), const TensorView& tensor) {
    Describe(tensor, *(message_.*field)());
    tensors_.emplace_back(field, tensor);
  }

  void Add(v1::VertexIds* (Request::*field)(), const VertexIds& ids) {
    CheckOneKind(ids);
    (message_.*field)();  // An empty list is not an unset one.
    if (!ids.integers.empty()) AddIds(field, std::span(ids.integers));
    if (!ids.strings.empty()) AddIds(field, std::span(ids.strings));
  }

  // Sends everything and closes the stream, or stops early if the server has ended the call: the
  // status then says why.
  template <typename Stream>
  void WriteTo(Call& call, Stream& stream) {
    for (const auto& [field, tensor] : tensors_) ShareOrAdd(call.sharing(), field, tensor);
    size_t used = 0;
    for (Part& fill : parts_) {
      while (!fill(message_, used)) {
        if (!stream.Write(message_)) return;
        message_.Clear();
        used = 0;
      }
    }
    stream.WriteLast(message_, {});
  }

  // Makes the whole call, for a method whose reply is one message.
  template <typename Response>
  Response Ask(const Connection& connection, UploadMethod<Request, Response> method,
               const CallOptions& options) {
    Call call(connection, options, tensors_.empty() ? Call::kSends : Call::kShares);
    Response response;
    const auto stream = (call.stub().*method)(call.context(), &response);
    WriteTo(call, *stream);
    call.Finish(stream->Finish());
    return response;
  }

 private:
  // Moves as much of itself as fits into a message that holds `used` bytes, and adds to that count.
  // Returns whether that was the last of it.
  using Part = std::function<bool(Request& message, size_t& used)>;

  using TensorField = v1::Tensor* (Request::*)();

  void ShareOrAdd(CallSharing& sharing, TensorField field, const TensorView& tensor) {
    if (v1::SharedBytes range; sharing.Offer(tensor.bytes, SizeOf(tensor.dtype), range)) {
      *(message_.*field)()->mutable_shared() = range;
      return;
    }
    parts_.push_back([field, rest = tensor.bytes](Request& message, size_t& used) mutable {
      const size_t count = std::min(rest.size(), wire::kChunkBytes - used);
      *(message.*field)()->mutable_data() = wire::Pack(rest.first(count));
      used += count;
      rest = rest.subspan(count);
      return rest.empty();
    });
  }

  template <typename Id>
  void AddIds(v1::VertexIds* (Request::*field)(), std::span<const Id> ids) {
    parts_.push_back([field, rest = ids](Request& message, size_t& used) mutable {
      size_t count = 0;
      while (count < rest.size() && used < wire::kChunkBytes) {
        used = std::min(used + wire::EncodedSize(rest[count++]), wire::kChunkBytes);
      }
      *(message.*field)() = ToMessage(rest.first(count));
      rest = rest.subspan(count);
      return rest.empty();
    });
  }

  Request message_;
  std::vector<std::pair<TensorField, TensorView>> tensors_;
  std::vector<Part> parts_;
};

}  // namespace hopwave::client
