// gRPC's hook for this is the auth metadata processor. Its C++ API offers one only with TLS, and an
// interceptor cannot refuse a call, so this uses the C API.
#include "server/access/gate.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

#include <span>
#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "proto/wire.h"

namespace hopwave::server {
namespace {

std::string_view View(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

std::string_view Find(std::span<const grpc_metadata> headers, std::string_view key) {
  for (const grpc_metadata& header : headers) {
    if (View(header.key) == key) return View(header.value);
  }
  return {};
}

std::string_view SubjectIn(const grpc_auth_context* peer) {
  auto found = grpc_auth_context_find_properties_by_name(peer, GRPC_X509_SUBJECT_PROPERTY_NAME);
  const grpc_auth_property* subject = grpc_auth_property_iterator_next(&found);
  return subject == nullptr ? "" : std::string_view(subject->value, subject->value_length);
}

void CheckMetadata(void* guard, grpc_auth_context* peer, const grpc_metadata* metadata,
                   size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
  const std::span headers(metadata, count);
  grpc::Status status;
  try {
    status = (*static_cast<Guard*>(guard))(Find(headers, ":path"),
                                           {Find(headers, wire::kTokenHeader), SubjectIn(peer)});
  } catch (const std::exception& error) {
    status = {grpc::INTERNAL, error.what()};
  }
  done(call, nullptr, 0, nullptr, 0, static_cast<grpc_status_code>(status.error_code()),
       status.error_message().c_str());
}

grpc_server_credentials* CreateTls(const Tls& tls) {
  grpc_ssl_pem_key_cert_pair own = {tls.own.key.c_str(), tls.own.certificates.c_str()};
  return grpc_ssl_server_credentials_create_ex(
      tls.client_ca ? tls.client_ca->c_str() : nullptr, &own, 1,
      tls.client_ca ? GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY
                    : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
      nullptr);
}

// Owns credentials of the C API. Later releases of gRPC do that in the base class.
template <typename Base, bool kOwnsThem = !std::is_abstract_v<Base>>
class Gate final : public Base {
 public:
  explicit Gate(grpc_server_credentials* credentials) : Base(credentials) {}
};

template <typename Base>
class Gate<Base, false> final : public Base {
 public:
  explicit Gate(grpc_server_credentials* credentials) : credentials_(credentials) {}
  Gate(const Gate&) = delete;
  ~Gate() override { grpc_server_credentials_release(credentials_); }

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {
    Fail(ErrorCode::kInternal, "a gate's guard cannot be replaced");
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), credentials_);
  }

  grpc_server_credentials* credentials_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> MakeGate(const std::optional<Tls>& tls, Guard guard) {
  wire::KeepGrpcRunning();
  grpc_server_credentials* const credentials =
      tls ? CreateTls(*tls) : grpc_insecure_server_credentials_create();
  if (guard) {
    grpc_server_credentials_set_auth_metadata_processor(
        credentials, {.process = CheckMetadata,
                      .destroy = [](void* state) { delete static_cast<Guard*>(state); },
                      .state = new Guard(std::move(guard))});
  }
  return std::make_shared<Gate<grpc::ServerCredentials>>(credentials);
}

Caller CallerOf(const grpc::ServerContext& context) {
  Caller caller;
  const auto [header, end] =
      context.client_metadata().equal_range({wire::kTokenHeader.data(), wire::kTokenHeader.size()});
  if (header != end) caller.authorization = {header->second.data(), header->second.size()};
  if (const auto peer = context.auth_context()) {
    const auto subjects = peer->FindPropertyValues(GRPC_X509_SUBJECT_PROPERTY_NAME);
    if (!subjects.empty()) caller.subject = {subjects[0].data(), subjects[0].size()};
  }
  return caller;
}

}  // namespace hopwave::server
