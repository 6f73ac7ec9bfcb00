#include "server/calls/status.h"

#include <absl/status/status.h>
#include <fmt/format.h>

#include <string_view>

#include "proto/wire.h"

namespace hopwave::server {
namespace {

grpc::StatusCode ToStatusCode(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return grpc::INVALID_ARGUMENT;
    case ErrorCode::kNotFound:
      return grpc::NOT_FOUND;
    case ErrorCode::kFailedPrecondition:
      return grpc::FAILED_PRECONDITION;
    case ErrorCode::kResourceExhausted:
      return grpc::RESOURCE_EXHAUSTED;
    case ErrorCode::kCancelled:
      return grpc::CANCELLED;
    case ErrorCode::kDeadlineExceeded:
      return grpc::DEADLINE_EXCEEDED;
    case ErrorCode::kUnavailable:
      return grpc::UNAVAILABLE;
    case ErrorCode::kUnauthenticated:
      return grpc::UNAUTHENTICATED;
    case ErrorCode::kPermissionDenied:
      return grpc::PERMISSION_DENIED;
    case ErrorCode::kInternal:
      break;
  }
  return grpc::INTERNAL;
}

}  // namespace

grpc::Status ToStatus(const Error& error) {
  // A longer status may pass the client's limit on metadata, and lose its code. A cut keeps the
  // end, where the remedy is.
  constexpr size_t kHalf = 512;
  const std::string_view message = error.what();
  return {ToStatusCode(error.code()),
          wire::ToValidUtf8(message.size() <= 2 * kHalf
                                ? std::string(message)
                                : fmt::format("{}...{}", message.substr(0, kHalf),
                                              message.substr(message.size() - kHalf)))};
}

std::string NameOf(grpc::StatusCode code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));  // They are numbered alike.
}

}  // namespace hopwave::server
