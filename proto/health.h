// gRPC's standard health check: a call that none of Hopwave's code takes part in.
#pragma once

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <memory>

namespace hopwave::wire {

// For one thread at a time.
class HealthCheck {
 public:
  explicit HealthCheck(std::shared_ptr<grpc::Channel> channel) : stub_(std::move(channel)) {}

  // Returns whether the server says that it is serving. If none answers, `status` says why.
  bool Call(grpc::ClientContext& context, grpc::Status& status) {
    constexpr int kServing = 1;
    const auto call = stub_.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &queue_);
    Response response;
    call->StartCall();
    call->Finish(&response, &status, call.get());
    void* tag = nullptr;
    bool finished = false;
    queue_.Next(&tag, &finished);
    return status.ok() && response.value() == kServing;
  }

 private:
  // gRPC installs no header for grpc.health.v1. On the wire, its messages are as these.
  using Request = google::protobuf::Empty;
  using Response = google::protobuf::Int32Value;

  grpc::TemplatedGenericStub<Request, Response> stub_;
  grpc::CompletionQueue queue_;
};

}  // namespace hopwave::wire
