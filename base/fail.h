// Raising an Error with a formatted message, and catching one.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/error.h"

namespace hopwave {

template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

// Returns work(). If that raises an Error, its message gets the context and a colon before it. The
// arguments are read only then, so they can say how far the work got.
template <typename... Args>
auto InContext(auto work, fmt::format_string<const Args&...> context, const Args&... args) try {
  return work();
} catch (const Error& error) {
  Fail(error.code(), "{}: {}", fmt::format(context, args...), error.what());
}

// Does `work`, and returns the Error that it raises with this code. Any other passes on.
[[nodiscard]] std::optional<Error> Caught(ErrorCode code, auto work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != code) throw;
    return error;
  }
}

// Does `work`, and returns false if it raises any Error.
bool Attempt(auto work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace hopwave
