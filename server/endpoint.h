// The address that the server listens on.
#pragma once

#include <string>

namespace hopwave::server {

// An address that was found free. gRPC alone would not say why a port cannot be had, and would take
// a unix socket away from whoever is listening on it.
class Endpoint {
 public:
  // `address` is HOST:PORT or unix:PATH. Raises kInvalidArgument if it is malformed, or beyond
  // loopback without `insecure`, and kFailedPrecondition if it is in use or cannot be had.
  Endpoint(const std::string& address, bool insecure);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  // For gRPC. A host's name has been resolved, so this is the very address that was checked.
  std::string address() const { return AddressAt(port_); }

  // The same, with the port that was given in the end.
  std::string AddressAt(int port) const;

  bool local() const { return local_; }

 private:
  void ClaimPath();
  void CheckPort(const std::string& address, bool insecure);

  std::string path_;  // Empty for TCP.
  int lock_ = -1;
  std::string host_;
  int port_ = 0;
  bool local_ = true;
};

}  // namespace hopwave::server
