// gRPC's standard health check: a call that none of Hopwave's code takes part in.
#pragma once

#include <memory>
#include <string>

namespace hopwave::bench {

// One connection, set up as the client library's is, for one thread at a time.
class HealthCheck {
 public:
  explicit HealthCheck(const std::string& address);
  ~HealthCheck();

  // Raises unless the server says that it is serving.
  void Call();

 private:
  struct Channel;
  std::unique_ptr<Channel> channel_;
};

}  // namespace hopwave::bench
