// What an id, or the name of an edge type, must be for every client to receive it as written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "graph/ids.h"

namespace hopwave {

bool IsUtf8(std::string_view text);

// Raises kInvalidArgument unless `name` is at most `most_bytes` of UTF-8. `kind` is as "id".
void CheckText(std::string_view kind, std::string_view name, size_t most_bytes);

// For a message: an integer as it is, and a string through Quote().
std::string QuoteId(const VertexId& id);

// Raises kResourceExhausted past kMaxVertices.
void CheckVertexCount(uint64_t count);

}  // namespace hopwave
