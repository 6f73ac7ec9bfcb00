// Counting the memory of requests and replies, which can be many times their size on the wire.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "base/memory.h"

namespace hopwave::server {

// What the messages of all calls may take beyond the server's limit, so that a full server still
// answers, and can be told to unload.
inline constexpr uint64_t kMessageAllowance = uint64_t{16} << 20;

// Holds room for the largest message that one direction of a call has had. Its methods raise
// kResourceExhausted.
class MessageMemory {
 public:
  // Also raises kInvalidArgument for bytes that are no such message. It frees them.
  void Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

  void Cover(const google::protobuf::Message& reply);
  void Cover(uint64_t bytes);

 private:
  uint64_t bytes_ = 0;
  Charge charge_;
};

}  // namespace hopwave::server
