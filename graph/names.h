// What an id or a name must be for every client to receive it as written.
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

// Raises kInvalidArgument unless `name` is 1 to 128 letters, digits, '.', '_' or '-', starting with
// a letter, a digit or '_'. Such a name is safe in a path, a log line and a metric's label. `what`
// is for the message, as in "a graph".
void CheckName(std::string_view name, std::string_view what);

}  // namespace hopwave
