// How a client and a server prove who they are.
#pragma once

#include <filesystem>
#include <string>

#include "base/error.h"

namespace hopwave::client {

// What is empty is not used. The files are PEM, and any of them turns TLS on.
struct Credentials {
  std::string token;  // Without TLS, it goes only to loopback or a unix socket.
  bool tls = false;
  std::filesystem::path tls_ca;  // Who may sign the server's certificate, if not the system's CAs.
  std::filesystem::path tls_cert;  // The client's own, with the next.
  std::filesystem::path tls_key;

  bool UsesTls() const { return tls || !tls_ca.empty() || !tls_cert.empty(); }
};

// The token that a file holds, alone. Raises kFailedPrecondition.
std::string ReadToken(const std::filesystem::path& file);

// Something listens at the address, but it and the client do not agree about TLS.
class HandshakeError : public Error {
 public:
  explicit HandshakeError(const std::string& message) : Error(ErrorCode::kUnavailable, message) {}
};

}  // namespace hopwave::client
