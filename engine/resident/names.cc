#include "engine/resident/names.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

void CheckName(std::string_view name, std::string_view what) {
  constexpr size_t kLongestName = 128;
  const auto plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  if (!name.empty() && name.size() <= kLongestName && plain(name.front()) &&
      std::ranges::all_of(name, [&](char c) { return plain(c) || c == '.' || c == '-'; })) {
    return;
  }
  Fail(ErrorCode::kInvalidArgument,
       "{} cannot name {}: use 1 to {} letters, digits, '_', '.' or '-', and start with neither of "
       "the last two",
       Quote(name), what, kLongestName);
}

}  // namespace hopwave
