#include "graph/names.h"

#include <utf8.h>

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

[[gnu::flatten]] bool IsUtf8(std::string_view text) {
  return utf8::is_valid(text.begin(), text.end());
}

void CheckText(std::string_view kind, std::string_view name, size_t most_bytes) {
  constexpr auto kCode = ErrorCode::kInvalidArgument;
  if (name.size() > most_bytes) {
    Fail(kCode, "the {} has {} bytes, and the limit is {}; shorten {}", kind, name.size(),
         most_bytes, Quote(name));
  }
  if (!IsUtf8(name)) {
    Fail(kCode, "the {} {} is not UTF-8; convert the input to UTF-8", kind, Quote(name));
  }
}

std::string QuoteId(const VertexId& id) {
  const auto* integer = std::get_if<int64_t>(&id);
  return integer != nullptr ? std::to_string(*integer) : Quote(std::get<std::string_view>(id));
}

void CheckVertexCount(uint64_t count) {
  if (count <= kMaxVertices) return;
  Fail(ErrorCode::kResourceExhausted, "a graph holds at most {} vertices; split this one",
       kMaxVertices);
}

void CheckName(std::string_view name, std::string_view what) {
  constexpr size_t kLongestName = 128;
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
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
