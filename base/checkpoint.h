// How long work learns that its caller no longer wants it.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>

namespace hopwave {

// Called on the caller's own thread, between steps of the work. It stops the work by throwing.
using Checkpoint = absl::FunctionRef<void()>;

inline void NeverStop() {}

// How often a caller that waits for another asks whether it is still wanted.
inline constexpr std::chrono::milliseconds kCheckpointInterval{10};

}  // namespace hopwave
