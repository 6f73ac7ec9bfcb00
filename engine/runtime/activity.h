// What an engine has done since it started, for an operator's metrics.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace hopwave {

struct Activity {
  // The degree sums of the levels that finished searches expanded. A pass that a batch shares
  // counts once.
  uint64_t edges = 0;

  // Summed over the ranks: their calls of collectives, and the bytes that they put into them.
  uint64_t collectives = 0;
  uint64_t merge_bytes = 0;

  // How long jobs waited for their turn on the devices, and how long they then ran.
  std::chrono::nanoseconds waiting{};
  std::chrono::nanoseconds running{};

  // In use now, by rank. CPU ranks share the host's memory, and each gives the whole of that.
  std::vector<uint64_t> device_bytes;
};

}  // namespace hopwave
