#include "server/calls/status.h"

#include <absl/status/status.h>
#include <fmt/format.h>

#include <string_view>

#include "proto/wire.h"

namespace hopwave::server {

grpc::Status ToStatus(const Error& error) {
  // A longer status may pass the client's limit on metadata, and lose its code. A cut keeps the
  // end, where the remedy is.
  constexpr size_t kHalf = 512;
  const std::string_view message = error.what();
  return {static_cast<grpc::StatusCode>(error.code()),
          wire::ToValidUtf8(message.size() <= 2 * kHalf
                                ? std::string(message)
                                : fmt::format("{}...{}", message.substr(0, kHalf),
                                              message.substr(message.size() - kHalf)))};
}

std::string NameOf(grpc::StatusCode code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));  // They are numbered alike.
}

}  // namespace hopwave::server
