// Receiving a request that streams by the rule in tensor.proto. A breach of it raises
// kInvalidArgument.
#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "engine/resident/graph.h"
#include "hopwave/v1/hopwave.pb.h"
#include "server/calls/call.h"
#include "server/memory/call_memory.h"
#include "server/rpc/requests.h"
#include "tensor/tensor.h"

namespace hopwave::server {

// One that has all its data in the message, from which it borrows.
TensorView WholeTensor(const v1::Tensor& tensor, const std::string& field);

// Say which fields are expected, check what can be checked without their data, and then Finish().
// What it returns lasts as long as it does, and is filled in by then.
class TensorStream {
 public:
  // Reads the first message into `message`. So does every later call of read(), until it is false.
  TensorStream(Call& call, CallMemory& memory, const google::protobuf::Message& message,
               std::function<bool()> read);
  TensorStream(const TensorStream&) = delete;
  ~TensorStream();

  TensorView Description(const std::string& field) const;  // With no data.

  // Reserves a tensor's memory, which is the server's own.
  TensorView ExpectTensor(const std::string& field);

  // The same, but one in shared memory stays there, where the client can change it.
  TensorView ExpectValues(const std::string& field);

  // Instead, hands a tensor's rows to `take` in order, `most` at a time as they come. One that is
  // not row-major is held until it is whole. It must have an axis, and its rows elements.
  using TakeRows = std::function<void(const TensorView& rows)>;
  void ExpectRows(const std::string& field, size_t most, TakeRows take);

  const Array<Vertex>& ExpectVertices(const std::string& field, const Graph& graph);
  using FindVertices = std::function<void(const IdColumn& ids, Array<Vertex>& add_to)>;
  const Array<Vertex>& ExpectVertices(const std::string& field, FindVertices find);

  // The first reads only until that tensor is whole.
  void Await(const std::string& field);
  void Finish();

 private:
  struct Inlet {
    TensorView view;
    bool strided;            // It may lie within more bytes than it needs.
    Array<std::byte> bytes;  // All of them, or a piece for `take`.
    std::optional<std::span<const std::byte>> in_place;
    size_t received = 0;
    TakeRows take;
  };

  Inlet& Open(const std::string& field, uint64_t most_bytes, bool in_place);
  bool Advance();
  void Take(bool first);
  void TakeShared(const std::string& field, Inlet& inlet, const v1::SharedBytes& range);
  bool TakeBulk(const Bulk& bulk);
  static void Append(const std::string& field, Inlet& inlet, std::span<const std::byte> data);
  static void CheckWhole(const std::string& field, const Inlet& inlet);

  Call& call_;
  CallMemory& memory_;
  const google::protobuf::Message& message_;
  std::function<bool()> read_;
  bool begun_ = false;
  bool ended_ = false;
  std::map<std::string, Inlet> tensors_;
  std::string vertices_field_;
  FindVertices find_;
  Array<Vertex> vertices_;
};

template <typename Request>
struct Incoming : TensorStream {
  Incoming(Call& call, CallMemory& memory, Request& request, Receive<Request> receive)
      : TensorStream(call, memory, request, [&request, receive] { return receive(request); }) {}
};

}  // namespace hopwave::server
