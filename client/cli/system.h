// Calling the operating system.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/descriptor.h"
#include "base/fail.h"

namespace hopwave::cli {

// Passes on the result of a system call, or raises "cannot ACTION: cause" if it is negative.
template <typename Result>
Result Checked(Result result, std::string_view action) {
  if (result >= 0) return result;
  Fail(ErrorCode::kFailedPrecondition, "cannot {}: {}", action,
       std::generic_category().message(errno));
}

}  // namespace hopwave::cli
