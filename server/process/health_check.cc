#include "server/process/process.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <chrono>

#include "base/fail.h"
#include "base/text.h"
#include "proto/wire.h"
#include "server/access/endpoint.h"

namespace hopwave::server {

void CheckHealth(const Flags& flags) {
  // gRPC installs no header for grpc.health.v1. On the wire, its messages are as these.
  using Request = google::protobuf::Empty;
  using Response = google::protobuf::Int32Value;
  constexpr int kServing = 1;
  constexpr std::chrono::seconds kPatience{4};

  wire::KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::TemplatedGenericStub<Request, Response> stub(grpc::CreateCustomChannel(
      LocalTarget(flags.listen), HealthCheckCredentials(flags.access), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kPatience);
  grpc::CompletionQueue queue;
  const auto call = stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &queue);
  Response response;
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, call.get());
  void* tag = nullptr;
  bool finished = false;
  queue.Next(&tag, &finished);

  if (!status.ok()) {
    Fail(ErrorCode::kUnavailable, "no server answers at {}; it may still be starting: {}",
         Quote(flags.listen), Quote(status.error_message()));
  }
  if (response.value() != kServing) {
    Fail(ErrorCode::kUnavailable, "the server at {} is NOT_SERVING; its log says why",
         Quote(flags.listen));
  }
}

}  // namespace hopwave::server
