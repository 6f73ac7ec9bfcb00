// How much of the server its clients may hold.
#pragma once

#include <chrono>
#include <cstddef>

namespace hopwave::server {

struct CallLimits {
  size_t running = 32;
  size_t queued = 256;

  // Those that may wait for a lock, and meanwhile count as neither.
  size_t aside() const { return running + queued; }

  // For one read or write of a stream, and for the answer to a ping.
  std::chrono::milliseconds client_timeout = std::chrono::seconds(60);
};

}  // namespace hopwave::server
