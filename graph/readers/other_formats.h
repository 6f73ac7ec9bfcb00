// Recognising files that no reader takes, which would otherwise pass for a wrong edge list. Each
// function raises kInvalidArgument, saying what the file seems to be, or returns.
#pragma once

#include <span>
#include <string_view>

namespace hopwave {

// `start` is the first bytes of the file, after any gzip layer.
void RefuseBinary(std::string_view start);

// `extension` is in lower case, with its dot.
void RefuseOtherExtension(std::string_view extension);

// `rows` are the first rows of a file that has no header. There is at least one.
void RefuseOtherText(std::span<const std::string_view> rows, char separator);

}  // namespace hopwave
