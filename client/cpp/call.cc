#include "client/cpp/call.h"

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <cctype>
#include <chrono>

#include "base/error.h"
#include "proto/wire.h"

namespace hopwave::client {
namespace {

// gRPC takes a URL with a scheme that it does not know for a host's name, and asks DNS about it.
void RefuseUrl(const std::string& address) {
  if (address.find("://") == std::string::npos) return;
  for (const char* known_to_grpc : {"unix:", "dns:", "ipv4:", "ipv6:"}) {
    if (address.starts_with(known_to_grpc)) return;
  }
  const std::string scheme = address.substr(0, address.find("://"));
  const bool printable =
      std::ranges::all_of(scheme, [](unsigned char c) { return std::isgraph(c); });
  throw Error(ErrorCode::kInvalidArgument,
              "a server's address is HOST:PORT or unix:PATH, not a URL; drop the " +
                  (printable ? scheme + "://" : "scheme"));
}

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  RefuseUrl(address);
  wire::KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client inherits an older one's back-off from a server that has since started.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

Connection::Connection(const std::string& address)
    : channel(OpenChannel(address)), stub(v1::Hopwave::NewStub(channel)) {}

Call::Call(const CallOptions& options) : on_stop_(options.stop, [this] { context_.TryCancel(); }) {
  // The clock counts nanoseconds, and would overflow on a timeout that means "for ever".
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);
  if (options.timeout) {
    context_.set_deadline(std::chrono::system_clock::now() + std::min(*options.timeout, kLongest));
  }
}

void Check(const grpc::Status& status) {
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::OK:
      return;
    case grpc::INVALID_ARGUMENT:
      throw Error(ErrorCode::kInvalidArgument, message);
    case grpc::NOT_FOUND:
      throw Error(ErrorCode::kNotFound, message);
    case grpc::FAILED_PRECONDITION:
      throw Error(ErrorCode::kFailedPrecondition, message);
    case grpc::RESOURCE_EXHAUSTED:
      throw Error(ErrorCode::kResourceExhausted, message);
    case grpc::CANCELLED:
      throw Error(ErrorCode::kCancelled, "the call was cancelled");
    case grpc::DEADLINE_EXCEEDED:
      throw Error(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
    case grpc::UNAVAILABLE:
      throw Error(ErrorCode::kUnavailable, message);
    case grpc::UNIMPLEMENTED:
      throw Error(ErrorCode::kFailedPrecondition,
                  "the server does not offer this call: it is an older Hopwave, or not Hopwave");
    default:
      throw Error(ErrorCode::kInternal, message);
  }
}

}  // namespace hopwave::client
