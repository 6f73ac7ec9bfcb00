#include "client/cpp/channel.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "client/cpp/messages.h"
#include "proto/credentials.h"
#include "proto/wire.h"

namespace hopwave::client {
namespace {

// gRPC takes a URL with a scheme that it does not know for a host's name, and asks DNS about it.
void RefuseUrl(const std::string& address) {
  if (address.find("://") == std::string::npos) return;
  for (const char* known_to_grpc : {"unix:", "dns:", "ipv4:", "ipv6:"}) {
    if (address.starts_with(known_to_grpc)) return;
  }
  const std::string scheme = address.substr(0, address.find("://"));
  const bool printable =
      std::ranges::all_of(scheme, [](unsigned char c) { return std::isgraph(c); });
  Refuse("a server's address is HOST:PORT or unix:PATH, not a URL; drop the " +
         (printable ? scheme + "://" : "scheme"));
}

// By its spelling alone: a name may resolve elsewhere by the time that gRPC asks.
bool IsLocal(const std::string& address) {
  if (address.starts_with("unix:")) return true;
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ip = {};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 &&
          ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

void CheckToken(const std::string& address, const Credentials& credentials) {
  if (credentials.token.empty()) return;
  if (!wire::IsToken(credentials.token)) {
    Refuse("a token is one word of printable ASCII; give it alone, with no role or `Bearer`");
  }
  if (!credentials.UsesTls() && !IsLocal(address)) {
    Refuse("a token goes in clear text only to loopback or a unix socket; use TLS, or give none");
  }
}

std::shared_ptr<grpc::ChannelCredentials> ReadTls(const Credentials& credentials) {
  if (credentials.tls_cert.empty() != credentials.tls_key.empty()) {
    Refuse("a client certificate and its key go together; give both");
  }
  if (!credentials.UsesTls()) return grpc::InsecureChannelCredentials();
  const wire::KeyPair own =
      credentials.tls_cert.empty()
          ? wire::KeyPair()
          : wire::ReadKeyPair({credentials.tls_cert, "the client certificate"},
                              {credentials.tls_key, "the client's key"});
  const std::string roots =
      credentials.tls_ca.empty() ? "" : wire::ReadCertificates({credentials.tls_ca, "the CA file"});
  return grpc::SslCredentials(
      {.pem_root_certs = roots, .pem_private_key = own.key, .pem_cert_chain = own.certificates});
}

}  // namespace

std::string ReadToken(const std::filesystem::path& file) {
  std::istringstream words(wire::ReadCredential({file, "the token file"}));
  std::string token;
  std::string more;
  if (words >> token && !(words >> more) && wire::IsToken(token)) return token;
  throw Error(ErrorCode::kFailedPrecondition,
              "cannot use the token file: a client's holds one token alone, with no role");
}

ChannelOpener PrepareChannel(const std::string& address, const Credentials& credentials) {
  RefuseUrl(address);
  CheckToken(address, credentials);
  wire::KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The name that the server's certificate must have. Later releases of gRPC would ask for the
  // path.
  if (address.starts_with("unix:")) arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  // Otherwise a new client inherits an older one's back-off from a server that has since started.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // A server that is alive answers a ping, however long its call takes.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 30'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 30'000);  // Which later releases go by instead.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return [=, tls = ReadTls(credentials)] {
    return grpc::CreateCustomChannel(address, tls, arguments);
  };
}

// gRPC gives these causes only in words.
void CheckHandshake(const grpc::Status& status, const Credentials& credentials) {
  const std::string& message = status.error_message();
  if (status.error_code() != grpc::UNAVAILABLE || !message.starts_with("failed to connect")) return;
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("is not in peer certificate")) {
    throw HandshakeError(
        "the server's certificate does not name this host; use an address that it names");
  }
  if (says("andshake")) {
    throw HandshakeError(
        "the TLS handshake failed: either the server does not use TLS, so connect without it, or "
        "its certificate has expired or comes from an unknown CA, so give that CA's certificate");
  }
  if (!says("Socket closed") && !says("Connection reset") && !says("Broken pipe")) return;
  if (!credentials.UsesTls()) {
    throw HandshakeError("the server hung up at once; if it is up and uses TLS, connect with TLS");
  }
  if (!credentials.tls_cert.empty()) {
    throw HandshakeError(
        "the server hung up; check that its --tls-client-ca signed the client certificate");
  }
}

}  // namespace hopwave::client
