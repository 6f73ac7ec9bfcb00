#include "graph/names.h"

#include <utf8.h>

#include <string>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

bool IsUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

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
