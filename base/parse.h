// Numbers from text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace hopwave {

// Nothing unless all of `text` is a decimal number that fits a T. It takes no blanks and no '+'.
template <typename T>
std::optional<T> ParseDecimal(std::string_view text) {
  T value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace hopwave
