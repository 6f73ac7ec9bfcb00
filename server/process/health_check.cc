#include "server/process/process.h"

#include <grpcpp/create_channel.h>

#include <chrono>

#include "base/fail.h"
#include "base/text.h"
#include "proto/health.h"
#include "proto/wire.h"
#include "server/access/endpoint.h"

namespace hopwave::server {

void CheckHealth(const Flags& flags) {
  constexpr std::chrono::seconds kPatience{4};

  wire::KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  wire::HealthCheck health(grpc::CreateCustomChannel(
      LocalTarget(flags.listen), HealthCheckCredentials(flags.access), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kPatience);
  grpc::Status status;
  if (health.Call(context, status)) return;
  if (!status.ok()) {
    Fail(ErrorCode::kUnavailable, "no server answers at {}; it may still be starting: {}",
         Quote(flags.listen), Quote(status.error_message()));
  }
  Fail(ErrorCode::kUnavailable, "the server at {} is NOT_SERVING; its log says why",
       Quote(flags.listen));
}

}  // namespace hopwave::server
