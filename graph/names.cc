#include "graph/names.h"

#include <algorithm>
#include <locale>
#include <string>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

bool IsUtf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  static const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* read = nullptr;
  std::u32string points(text.size(), 0);
  char32_t* written = nullptr;
  std::mbstate_t state{};
  const auto result = decoder.in(state, bytes, bytes + text.size(), read, points.data(),
                                 points.data() + points.size(), written);
  // Older libstdc++ lets surrogates through, and protobuf does not.
  return result == std::codecvt_base::ok &&
         std::none_of(points.data(), written, [](char32_t c) { return c >= 0xd800 && c < 0xe000; });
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

}  // namespace hopwave
