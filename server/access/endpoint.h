// The addresses that the server listens on.
#pragma once

#include <string>
#include <string_view>

namespace hopwave::server {

// An address that was found free. gRPC alone would not say why a port cannot be had, and would take
// a unix socket away from whoever is listening on it.
class Endpoint {
 public:
  // `address`, which `flag` gave, is HOST:PORT or unix:PATH. Raises kInvalidArgument if it is
  // malformed or may not be beyond loopback, and kFailedPrecondition if it cannot be had.
  Endpoint(std::string_view flag, const std::string& address, bool may_leave_loopback);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  // For gRPC. A host's name has been resolved, so this is the very address that was checked.
  std::string address() const { return AddressAt(port_); }

  // The same, with the port that was given in the end.
  std::string AddressAt(int port) const;

  bool local() const { return local_; }
  const std::string& path() const { return path_; }  // Empty for TCP.

 private:
  void ClaimPath();
  void CheckPort(std::string_view flag, const std::string& address, bool may_leave_loopback);

  std::string path_;
  int lock_ = -1;
  std::string host_;
  int port_ = 0;
  bool local_ = true;
};

// The gRPC target at which this machine reaches a server that was given `listen` as --listen.
std::string LocalTarget(const std::string& listen);

}  // namespace hopwave::server
