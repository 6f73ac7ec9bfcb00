// The ways in which values that meet in one element are combined.
#pragma once

#include "base/terms.h"

namespace hopwave {

// What becomes of the value that an element had before.
enum class Prior {
  kNone,      // There is none. An element that gets nothing is 0, or 1 for kMul.
  kFallback,  // It stays if the element gets nothing.
  kIncluded,  // It is the first of the values.
};

}  // namespace hopwave
