// The one error type that library code raises.
#pragma once

#include <stdexcept>
#include <string>

namespace hopwave {

// Each has the meaning of the gRPC status of the same name.
enum class ErrorCode {
  kInvalidArgument,
  kNotFound,
  kFailedPrecondition,
  kResourceExhausted,
  kCancelled,
  kDeadlineExceeded,
  kUnavailable,
  kInternal,
  kUnauthenticated,
  kPermissionDenied,
};

// The message is for the user: it names the cause and, where there is one, the remedy. Text that
// came from a user goes in through Quote().
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace hopwave
