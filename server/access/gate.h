// Listening credentials that put each call to a check before any service sees it.
#pragma once

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_context.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/credentials.h"

namespace hopwave::server {

struct Tls {
  wire::KeyPair own;
  // Whose client certificates to accept. A client may offer none, but any other fails the
  // handshake.
  std::optional<std::string> client_ca;
};

// What a call presents. Each is empty if absent, and valid while the call is.
struct Caller {
  std::string_view authorization;  // The header.
  std::string_view subject;        // Of the verified certificate, as RFC 2253 writes it.
};

// Given a call's path, "/SERVICE/METHOD". Any status but OK, or an exception, ends the call.
using Guard = std::function<grpc::Status(std::string_view path, const Caller& caller)>;

// With no `tls` they speak plain text. An empty `guard` lets every call through.
std::shared_ptr<grpc::ServerCredentials> MakeGate(const std::optional<Tls>& tls, Guard guard);

Caller CallerOf(const grpc::ServerContext& context);

}  // namespace hopwave::server
