// Matching the errors that library code raises.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace hopwave::testing {

// Matches a callable that throws an Error with `code` and with `text` in its message.
inline auto Raises(ErrorCode code, const std::string& text) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::code, code),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(text))));
}

}  // namespace hopwave::testing
