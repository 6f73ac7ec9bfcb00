#include "server/access/access.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <grpc/grpc.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_certificate_verifier.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "proto/wire.h"
#include "server/access/gate.h"
#include "server/access/tokens.h"
#include "server/calls/status.h"

namespace hopwave::server {
namespace {

constexpr std::string_view kApi = "/hopwave.v1.Hopwave/";
constexpr std::string_view kHealth = "/grpc.health.v1.Health/";
constexpr std::string_view kReflection = "/grpc.reflection.";

constexpr std::string_view kAdminUnit = "OU=hopwave-admin";

// A path is the caller's own text, and so is not fit for a log or a label.
Method MethodOf(std::string_view path) {
  return Method::Named(path.starts_with(kApi) ? path.substr(kApi.size()) : "");
}

// A comma or a plus sign ends an attribute, unless a backslash makes it part of the value.
Role RoleOfSubject(std::string_view subject) {
  for (size_t begin = 0, end = 0; end <= subject.size(); ++end) {
    if (end == subject.size() || subject[end] == ',' || subject[end] == '+') {
      if (subject.substr(begin, end - begin) == kAdminUnit) return Role::kAdmin;
      begin = end + 1;
    } else if (subject[end] == '\\') {
      ++end;
    }
  }
  return Role::kReadOnly;
}

std::string_view TokenIn(std::string_view header) {
  const std::string scheme(header.substr(0, wire::kTokenPrefix.size()));
  if (absl::EqualsIgnoreCase(scheme, std::string(wire::kTokenPrefix))) {
    return header.substr(scheme.size());
  }
  Fail(ErrorCode::kUnauthenticated,
       "this server needs a token, as `authorization: Bearer TOKEN`, and the call has none");
}

// A variable may have been given the key itself, which a message must not repeat.
wire::CredentialFile FileOf(const std::string& flag, const std::string& path) {
  if (path.find("-----BEGIN") == std::string::npos) return {path, flag + " " + Quote(path)};
  Fail(ErrorCode::kInvalidArgument, "{} takes the path of a file, not its contents", flag);
}

std::optional<Tls> ReadTls(const AccessFlags& flags) {
  if (flags.tls_cert.has_value() != flags.tls_key.has_value()) {
    Fail(ErrorCode::kInvalidArgument, "--tls-cert and --tls-key go together; give both");
  }
  if (flags.tls_client_ca && !flags.tls_cert) {
    Fail(ErrorCode::kInvalidArgument, "--tls-client-ca needs TLS; give --tls-cert and --tls-key");
  }
  if (!flags.tls_cert) return std::nullopt;
  Tls tls{.own = wire::ReadKeyPair(FileOf("--tls-cert", *flags.tls_cert),
                                   FileOf("--tls-key", *flags.tls_key))};
  if (flags.tls_client_ca) {
    tls.client_ca = wire::ReadCertificates(FileOf("--tls-client-ca", *flags.tls_client_ca));
  }
  return tls;
}

}  // namespace

struct Access::Policy {
  std::optional<Tls> tls;
  std::optional<Tokens> tokens;

  bool needs_certificate() const { return tls && tls->client_ca; }
  bool guarded() const { return tokens || needs_certificate(); }

  // Raises kUnauthenticated unless the caller has each kind of credential that is configured.
  Role Authenticate(const Caller& caller) const {
    if (needs_certificate() && caller.subject.empty()) {
      Fail(ErrorCode::kUnauthenticated,
           "this server needs a client certificate with a subject, and the connection has none");
    }
    if (!tokens) return needs_certificate() ? RoleOfSubject(caller.subject) : Role::kAdmin;
    if (const auto role = tokens->RoleOf(TokenIn(caller.authorization))) return *role;
    Fail(ErrorCode::kUnauthenticated,
         "this server does not know the call's token; use one from its --token-file");
  }

  [[noreturn]] void Deny(std::string_view what) const {
    Fail(ErrorCode::kPermissionDenied, "{} needs the admin role, and {}", what,
         tokens ? "the token is read-only; use an admin token"
                : fmt::format("the certificate is read-only; use one with {}", kAdminUnit));
  }

  void Admit(std::string_view path, const Caller& caller) const {
    if (path.starts_with(kHealth)) return;
    if (Authenticate(caller) == Role::kAdmin || path.starts_with(kReflection)) return;
    const Method method = MethodOf(path);
    if (!method.only_reads()) Deny(method.name() == "other" ? "this call" : method.name());
  }
};

Access::Access(const AccessFlags& flags) {
  Policy policy{.tls = ReadTls(flags)};
  if (flags.token_file) policy.tokens.emplace(*flags.token_file);
  policy_ = std::make_shared<const Policy>(std::move(policy));
}

bool Access::secure() const { return policy_->tls && policy_->guarded(); }

std::string Access::Describe() const {
  std::vector<std::string> parts = {policy_->tls ? "TLS" : "no TLS"};
  if (policy_->needs_certificate()) parts.emplace_back("client certificates");
  if (const auto& tokens = policy_->tokens) {
    parts.push_back(fmt::format("{} token{}", tokens->size(), tokens->size() == 1 ? "" : "s"));
  }
  if (!policy_->guarded()) parts.emplace_back("every caller is an admin");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::shared_ptr<grpc::ServerCredentials> Access::Credentials(OnRefusal on_refusal) const {
  if (!policy_->guarded()) return MakeGate(policy_->tls, nullptr);
  if (policy_->tokens) {
    wire::KeepGrpcRunning();  // It reads GRPC_TRACE, whose traces would put tokens in the log.
    grpc_tracer_set_enabled("all", 0);
  }
  return MakeGate(policy_->tls, [policy = policy_, on_refusal = std::move(on_refusal)](
                                    std::string_view path, const Caller& caller) {
    try {
      policy->Admit(path, caller);
      return grpc::Status::OK;
    } catch (const Error& error) {
      on_refusal(MethodOf(path), error);
      return ToStatus(error);
    }
  });
}

void Access::RequireAdmin(const grpc::ServerContext& context, std::string_view what) const {
  if (policy_->Authenticate(CallerOf(context)) != Role::kAdmin) policy_->Deny(what);
}

std::shared_ptr<grpc::ChannelCredentials> HealthCheckCredentials(const AccessFlags& flags) {
  namespace tls = grpc::experimental;
  if (!flags.tls_cert) return grpc::InsecureChannelCredentials();
  wire::KeepGrpcRunning();
  tls::TlsChannelCredentialsOptions options;
  // gRPC wants some roots even so, and a container may have none of the system's.
  options.set_certificate_provider(std::make_shared<tls::StaticDataCertificateProvider>(
      wire::ReadCertificates(FileOf("--tls-cert", *flags.tls_cert))));
  options.watch_root_certs();
  options.set_verify_server_certs(false);
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  options.set_check_call_host(false);
  return tls::TlsCredentials(options);
}

}  // namespace hopwave::server
