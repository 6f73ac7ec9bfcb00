// The one error type that library code raises.
#pragma once

#include <stdexcept>
#include <string>

namespace hopwave {

// Each has the meaning and the number of the gRPC status of the same name.
enum class ErrorCode {
  kCancelled = 1,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kInternal = 13,
  kUnavailable = 14,
  kUnauthenticated = 16,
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
