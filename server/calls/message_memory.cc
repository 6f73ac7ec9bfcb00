#include "server/calls/message_memory.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "base/fail.h"

namespace hopwave::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// A message this short takes little however it is made up.
constexpr size_t kUncountedBytes = 256;

// A string or a nested message is an object on the heap, and the handler adds its own view of it.
constexpr uint64_t kBytesPerField = 128;

// A number that takes a byte on the wire takes eight in an array, which grows by doubling.
constexpr uint64_t kBytesPerPackedByte = 24;

// What the fields take beyond their bytes. It stops at a fault, as the parser then will.
uint64_t OverheadOf(CodedInputStream& input, const google::protobuf::Descriptor& kind) {
  uint64_t bytes = 0;
  for (uint32_t tag = 0; (tag = input.ReadTag()) != 0; bytes += kBytesPerField) {
    const FieldDescriptor* field = kind.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const bool delimited =
        WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
    const int start = input.CurrentPosition();
    if (delimited && field != nullptr && field->message_type() != nullptr) {
      const CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
      bytes += OverheadOf(input, *field->message_type());
      input.PopLimit(outer);
    } else if (!WireFormatLite::SkipField(&input, tag)) {
      return bytes + kBytesPerField * (input.CurrentPosition() - start);
    } else if (WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_START_GROUP) {
      bytes += kBytesPerField * (input.CurrentPosition() - start);
    } else if (field != nullptr && field->is_packed()) {
      bytes += kBytesPerPackedByte * (input.CurrentPosition() - start);
    }
  }
  return bytes;
}

}  // namespace

void MessageMemory::Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  if (const size_t size = bytes.Length(); size > kUncountedBytes) {
    grpc::ProtoBufferReader reader(&bytes);
    CodedInputStream input(&reader);
    Cover(2 * size + OverheadOf(input, *request.GetDescriptor()));  // It is parsed, and decoded.
  }
  if (!grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&bytes, &request).ok()) {
    Fail(ErrorCode::kInvalidArgument, "a message is not a valid {}; its text must be UTF-8",
         std::string(request.GetDescriptor()->name()));
  }
}

void MessageMemory::Cover(const google::protobuf::Message& reply) {
  if (const size_t size = reply.ByteSizeLong(); size > kUncountedBytes) {
    Cover(size + reply.SpaceUsedLong());  // It is sent from a copy.
  }
}

void MessageMemory::Cover(uint64_t bytes) {
  static MemoryBudget allowance(kMessageAllowance);
  if (bytes <= bytes_) return;
  bytes_ = bytes;
  charge_ = {};
  if (Attempt([&] { charge_ = Charge(bytes, allowance); })) return;
  charge_ = InContext([&] { return Charge(bytes); },
                      "there is no room for a message of this call, which a smaller one may find");
}

}  // namespace hopwave::server
