#include "bench/health_check.h"

#include <grpcpp/generic/generic_stub.h>

#include <string_view>

#include "base/error.h"
#include "client/cpp/call.h"

namespace hopwave::bench {

struct HealthCheck::Channel {
  explicit Channel(const std::string& address)
      : connection(address), stub(connection.link()->channel) {}

  client::Connection connection;
  grpc::GenericStub stub;
  grpc::CompletionQueue queue;
};

HealthCheck::HealthCheck(const std::string& address)
    : channel_(std::make_unique<Channel>(address)) {}

HealthCheck::~HealthCheck() = default;

// The request is empty and the reply one field, so neither needs generated code.
void HealthCheck::Call() {
  constexpr std::string_view kServing = "\x08\x01";
  grpc::Slice bytes;
  const grpc::ByteBuffer request(&bytes, 1);
  grpc::ByteBuffer reply;
  grpc::ClientContext context;
  grpc::Status status;
  const auto call = channel_->stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check",
                                                    request, &channel_->queue);
  call->StartCall();
  call->Finish(&reply, &status, this);
  void* tag = nullptr;
  bool finished = false;
  channel_->queue.Next(&tag, &finished);
  client::Check(status);
  client::Check(reply.DumpToSingleSlice(&bytes));
  if (std::string_view(reinterpret_cast<const char*>(bytes.begin()), bytes.size()) != kServing) {
    throw Error(ErrorCode::kUnavailable, "the server's health check says that it is not serving");
  }
}

}  // namespace hopwave::bench
