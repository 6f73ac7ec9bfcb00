// Calling the operating system.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace hopwave::cli {

// Passes on the result of a system call, or raises "cannot ACTION: cause" if it is negative.
template <typename Result>
Result Checked(Result result, std::string_view action) {
  if (result >= 0) return result;
  Fail(ErrorCode::kFailedPrecondition, "cannot {}: {}", action,
       std::generic_category().message(errno));
}

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return fd_; }

  // Returns what close() does.
  int Close() { return fd_ < 0 ? 0 : close(std::exchange(fd_, -1)); }

 private:
  int fd_;
};

}  // namespace hopwave::cli
