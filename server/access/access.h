// Who may make which call: TLS, client certificates, bearer tokens and roles.
#pragma once

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_context.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "server/calls/methods.h"

namespace hopwave::server {

// The files that the flags of these names give.
struct AccessFlags {
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
  std::optional<std::string> tls_client_ca;
  std::optional<std::string> token_file;
};

// Thread-safe.
class Access {
 public:
  // Told of each call that is turned away, on a thread of gRPC's. The error is kUnauthenticated or
  // kPermissionDenied.
  using OnRefusal = std::function<void(Method method, const Error& error)>;

  // Reads the files. Raises kInvalidArgument for flags that do not go together, and
  // kFailedPrecondition for a file that cannot be used.
  explicit Access(const AccessFlags& flags);

  // Whether it has TLS, and tokens or client certificates: enough to listen beyond loopback.
  bool secure() const;

  // For the log, as "TLS, 2 tokens".
  std::string Describe() const;

  // For AddListeningPort(). They check each call to every service on that port, as soon as its
  // headers arrive, so a handler never sees a call that is refused. They may outlive this object.
  std::shared_ptr<grpc::ServerCredentials> Credentials(OnRefusal on_refusal) const;

  // For a request that changes something through an RPC that otherwise only reads. Raises
  // kPermissionDenied, in a message that starts with `what`, unless the caller is an admin.
  void RequireAdmin(const grpc::ServerContext& context, std::string_view what) const;

 private:
  struct Policy;

  std::shared_ptr<const Policy> policy_;
};

// For asking the server that runs with these flags about its health, which takes no credential.
// They do not check who answers, since its certificate need not name a loopback address.
std::shared_ptr<grpc::ChannelCredentials> HealthCheckCredentials(const AccessFlags& flags);

}  // namespace hopwave::server
