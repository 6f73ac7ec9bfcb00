// The versions that clients hold across calls.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "server/rpc/references.h"

namespace hopwave::server {

// Each has a lease, so that a client which dies does not keep a graph's memory. Thread-safe.
class Snapshots {
 public:
  using Seconds = std::chrono::duration<double>;

  static constexpr size_t kMost = 4096;
  static constexpr Seconds kDefaultLease{30};
  static constexpr Seconds kLongestLease{600};

  // Returns its name. Raises kResourceExhausted past kMost, and kInvalidArgument for the lease.
  std::string Hold(FoundGraph found, Seconds lease);

  // Raises kNotFound. Any use starts the lease again.
  FoundGraph Use(std::string_view name);
  void Release(std::string_view name);

 private:
  using Clock = std::chrono::steady_clock;
  struct Held {
    FoundGraph found;
    Clock::duration lease;
    Clock::time_point end;
  };

  void Expire(const std::stop_token& stop);

  std::mutex mutex_;
  std::map<std::string, Held, std::less<>> by_name_;
  bool has_news_ = false;
  std::condition_variable_any changed_;
  std::jthread expiry_;  // It starts with the first.
};

}  // namespace hopwave::server
