// Where the ranks write a result.
#pragma once

#include <memory>
#include <span>

#include "base/memory.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

// Whether results lie in pinned memory. GPUs of the caller's own process then write each entry
// once, into the memory that the reply leaves from.
inline bool PinsResults(const Scheduler& scheduler) {
  return !scheduler.shares_host_memory() && scheduler.processes() == 1;
}

// An empty array in that memory. Pinning and unpinning are jobs, since either can deadlock a
// waiting collective, so such an array waits for the ranks whenever it grows or is freed.
Array<uint32_t> NewResultArray(const std::shared_ptr<Scheduler>& scheduler);

// Pins the caller's own memory until the result is destroyed, where results are pinned and the
// driver allows it. Both wait for the ranks.
std::shared_ptr<void> PinInPlace(const std::shared_ptr<Scheduler>& scheduler,
                                 std::span<std::byte> memory);

}  // namespace hopwave
