// Text for messages, logs and terminals.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hopwave {

// A user's text in double quotes, as valid UTF-8 on one line: control characters and stray bytes
// are escaped, and anything past 200 bytes is cut.
std::string Quote(std::string_view text);

// "512 B", "1.5 GiB".
std::string FormatBytes(uint64_t bytes);

}  // namespace hopwave
