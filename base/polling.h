// Waiting for what gives no signal, such as an MPI request or a stream of NCCL collectives.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>

namespace hopwave {

// Calls `is_over` until it returns true: as often as it can for `eager_for`, and then between naps
// that lengthen the wait by about an eighth.
//
// While eager it yields, since the awaited peer may need this very core. But on a busy host each
// yield hands a stranger milliseconds. A thread that meets such yields makes none for a while: it
// spins briefly and then takes short naps, from which the kernel wakes it ahead of the strangers.
void PollUntil(absl::FunctionRef<bool()> is_over,
               std::chrono::nanoseconds eager_for = std::chrono::nanoseconds::max());

}  // namespace hopwave
