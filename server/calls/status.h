// The one place where an Error becomes a gRPC status.
#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "base/error.h"

namespace hopwave::server {

// Its text is valid UTF-8, and short enough for any client.
grpc::Status ToStatus(const Error& error);

// "NOT_FOUND".
std::string NameOf(grpc::StatusCode code);

}  // namespace hopwave::server
