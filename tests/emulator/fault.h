// Reports of what would be undefined behaviour or a hang on real devices. They end the process, so
// that no error handling in the code under test can swallow one.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace hopwave::emulator {

[[noreturn]] void FaultWithArguments(std::string_view format, fmt::format_args arguments);

template <typename... Args>
[[noreturn, gnu::cold]] void Fault(fmt::format_string<const Args&...> format, const Args&... args) {
  const fmt::string_view text = format;
  FaultWithArguments({text.data(), text.size()}, fmt::make_format_args(args...));
}

// The functions and lines of the call that returns to this address; its offset in the program
// where addr2line is not installed. Slow.
std::string DescribeCaller(const void* return_address);

}  // namespace hopwave::emulator
