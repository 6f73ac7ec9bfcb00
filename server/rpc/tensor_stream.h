// Receiving a request that streams by the rule in tensor.proto. A breach of it raises
// kInvalidArgument.
#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <map>
#include <string>

#include "engine/resident/graph.h"
#include "hopwave/v1/hopwave.pb.h"
#include "tensor/tensor.h"

namespace hopwave::server {

// Say which fields are expected, check what can be checked without their data, and then Finish().
// What it returns lasts as long as it does, and is filled in by then.
class TensorStream {
 public:
  // Reads the first message into `message`. So does every later call of read(), until it is false.
  TensorStream(const google::protobuf::Message& message, std::function<bool()> read);

  TensorView Description(const std::string& field) const;  // With no data.

  // Reserves a tensor's memory.
  TensorView ExpectTensor(const std::string& field);

  // Instead, hands a tensor's rows to `take` in order, `most` at a time as they come. One that is
  // not row-major is held until it is whole. It must have an axis, and its rows elements.
  using TakeRows = std::function<void(const TensorView& rows)>;
  void ExpectRows(const std::string& field, size_t most, TakeRows take);

  const Array<Vertex>& ExpectVertices(const std::string& field, const Graph& graph);

  void Finish();

 private:
  struct Inlet {
    TensorView view;
    bool strided;            // It may lie within more bytes than it needs.
    Array<std::byte> bytes;  // All of them, or a piece for `take`.
    size_t received = 0;
    TakeRows take;
  };

  Inlet& Open(const std::string& field, uint64_t most_bytes);
  void Take(bool first);
  static void Append(const std::string& field, Inlet& inlet, const std::string& data);

  const google::protobuf::Message& message_;
  std::function<bool()> read_;
  std::map<std::string, Inlet> tensors_;
  std::string vertices_field_;
  const Graph* graph_ = nullptr;
  Array<Vertex> vertices_;
};

v1::DType Encode(DType dtype);

}  // namespace hopwave::server
