// How long work learns that its caller no longer wants it.
#pragma once

#include <absl/functional/function_ref.h>

namespace hopwave {

// Called on the caller's own thread, between steps of the work. It stops the work by throwing.
using Checkpoint = absl::FunctionRef<void()>;

inline void NeverStop() {}

}  // namespace hopwave
