// A hopwave-server that lives for one command. The Python package's keeper.sh says how.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "client/cli/system.h"

namespace hopwave::cli {

// The server listens on a unix socket in a temporary folder that only this user can enter. However
// this process ends, SIGKILL included, the server stops and the folder is removed.
class PrivateServer {
 public:
  // Returns once the server listens. If it does not start, raises its message: as a UsageError if
  // it refused `flags`.
  explicit PrivateServer(const std::vector<std::string>& flags);
  ~PrivateServer() { Wait(); }

  const std::string& address() const { return address_; }

  // Raises kUnavailable, with the server's log, if it had crashed or does not stop cleanly.
  void Stop();

 private:
  // Stops the server, and returns its exit status as a shell gives it.
  int Wait();
  std::string Log() const;

  Descriptor log_;
  Descriptor lifeline_;
  pid_t keeper_ = 0;
  std::string address_;
};

}  // namespace hopwave::cli
