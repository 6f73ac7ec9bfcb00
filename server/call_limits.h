// How much of the server its clients may hold.
#pragma once

#include <chrono>
#include <cstddef>

namespace hopwave::server {

struct CallLimits {
  size_t running = 32;
  size_t queued = 256;

  // For one read or write of a stream, and for the answer to a ping.
  std::chrono::milliseconds client_timeout = std::chrono::seconds(60);
};

}  // namespace hopwave::server
