// Lending the ranks' threads to a caller.
#pragma once

#include <absl/functional/function_ref.h>

#include "base/thread_team.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

// Each range starts at a multiple of this.
inline constexpr size_t kHostWorkGrain = size_t{1} << 16;

// Calls work(range) for ranges that make up [0, count), at once and in turns, on the threads of
// this process's ranks. It is for a nanosecond or so an index, and must not throw. A small count
// stays on the caller's thread.
void ShareOut(Scheduler& scheduler, size_t count, absl::FunctionRef<void(IndexRange)> work);

}  // namespace hopwave
