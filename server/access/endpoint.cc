#include "server/access/endpoint.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {
namespace {

[[noreturn]] void FailToListen(const std::string& address, const std::string& cause) {
  Fail(ErrorCode::kFailedPrecondition, "cannot listen on {}: {}", Quote(address), cause);
}

[[noreturn]] void FailToListen(const std::string& address, int error) {
  FailToListen(address, error == EADDRINUSE
                            ? "it is already in use; stop what listens there, or choose another "
                              "address"
                            : std::generic_category().message(error));
}

[[noreturn]] void FailToParse(std::string_view flag, const std::string& address) {
  if (flag == "--socket") Fail(ErrorCode::kInvalidArgument, "--socket takes a path");
  Fail(ErrorCode::kInvalidArgument, "{} takes HOST:PORT, with a port from 0 to 65535{}, not {}",
       flag, flag == "--listen" ? ", or unix:PATH" : "", Quote(address));
}

std::optional<std::string> UnixPathIn(absl::string_view address) {
  if (absl::ConsumePrefix(&address, "unix://") || absl::ConsumePrefix(&address, "unix:")) {
    return std::string(address);
  }
  return std::nullopt;
}

bool IsLoopback(const addrinfo& host) {
  if (host.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(host.ai_addr)->sin6_addr);
  }
  const in_addr_t ip = ntohl(reinterpret_cast<const sockaddr_in*>(host.ai_addr)->sin_addr.s_addr);
  return ip >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

// A HOST:PORT that has been looked up.
class Resolved {
 public:
  Resolved(std::string_view flag, const std::string& address) {
    const size_t colon = address.rfind(':');
    if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port_) ||
        port_ < 0 || port_ > UINT16_MAX) {
      FailToParse(flag, address);
    }
    std::string name = address.substr(0, colon);
    if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
    if (name.empty()) FailToParse(flag, address);

    const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    if (const int error =
            getaddrinfo(name.c_str(), std::to_string(port_).c_str(), &hints, &hosts_)) {
      FailToListen(address, gai_strerror(error));
    }
  }
  Resolved(const Resolved&) = delete;
  ~Resolved() { freeaddrinfo(hosts_); }

  // IPv4 where there is a choice: containers often name an IPv6 loopback that they do not have.
  const addrinfo& host() const {
    for (const addrinfo* host = hosts_; host != nullptr; host = host->ai_next) {
      if (host->ai_family == AF_INET) return *host;
    }
    return *hosts_;
  }

  int port() const { return port_; }

 private:
  addrinfo* hosts_ = nullptr;
  int port_ = 0;
};

std::string NumericHost(const addrinfo& host) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(host.ai_addr, host.ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return host.ai_family == AF_INET6 ? fmt::format("[{}]", text.data()) : text.data();
}

bool HasListener(const std::string& path) {
  sockaddr_un name = {.sun_family = AF_UNIX};
  path.copy(name.sun_path, sizeof(name.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const absl::Cleanup close_probe = [&] { close(probe); };
  return connect(probe, reinterpret_cast<const sockaddr*>(&name), sizeof(name)) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace

Endpoint::Endpoint(std::string_view flag, const std::string& address, bool may_leave_loopback) {
  if (const auto path = UnixPathIn(address)) {
    if (path->empty()) FailToParse(flag, address);
    path_ = *path;
    ClaimPath();
  } else {
    CheckPort(flag, address, may_leave_loopback);
  }
}

Endpoint::~Endpoint() {
  if (lock_ < 0) return;
  unlink((path_ + ".lock").c_str());
  close(lock_);
}

std::string Endpoint::AddressAt(int port) const {
  return path_.empty() ? fmt::format("{}:{}", host_, port) : "unix:" + path_;
}

void Endpoint::ClaimPath() {
  constexpr size_t kLongestPath = sizeof(sockaddr_un::sun_path) - 1;
  // gRPC reads an address as a URI, in which those three characters would name another path.
  if (path_.size() > kLongestPath || path_.find_first_of("%?#") != std::string::npos) {
    FailToListen(address(), fmt::format("a socket's path holds at most {} bytes, and no %, ? or #; "
                                        "choose another (a private server's lies under $TMPDIR)",
                                        kLongestPath));
  }
  // A socket that no one listens on was left by a crash, and gRPC replaces it.
  std::error_code missing;
  const std::filesystem::file_status found = std::filesystem::symlink_status(path_, missing);
  if (std::filesystem::is_socket(found)) {
    if (HasListener(path_)) FailToListen(address(), EADDRINUSE);
  } else if (std::filesystem::exists(found)) {
    FailToListen(address(), "a file that is not a socket is there; choose another path");
  }

  // The lock keeps out a server that has got this far too but is not listening yet.
  const int lock = open((path_ + ".lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (lock < 0) FailToListen(address(), errno);
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    const int error = errno;
    close(lock);
    FailToListen(address(), error == EWOULDBLOCK ? EADDRINUSE : error);
  }
  lock_ = lock;
}

void Endpoint::CheckPort(std::string_view flag, const std::string& address,
                         bool may_leave_loopback) {
  const Resolved resolved(flag, address);
  const addrinfo& host = resolved.host();
  host_ = NumericHost(host);
  port_ = resolved.port();
  local_ = IsLoopback(host);
  if (!local_ && !may_leave_loopback) {
    Fail(ErrorCode::kInvalidArgument,
         "{} {} is beyond loopback, and the server lacks access control: give --tls-cert and "
         "--tls-key with --token-file or --tls-client-ca, or pass --insecure to let in whoever "
         "reaches it",
         flag, Quote(address));
  }

  const int probe = socket(host.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) FailToListen(address, errno);
  const absl::Cleanup close_probe = [&] { close(probe); };
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  if (bind(probe, host.ai_addr, host.ai_addrlen) != 0) FailToListen(address, errno);
}

std::string LocalTarget(const std::string& listen) {
  if (const auto path = UnixPathIn(listen)) return "unix:" + *path;
  const Resolved resolved("--listen", listen);
  if (resolved.port() == 0) {
    Fail(ErrorCode::kInvalidArgument,
         "port 0 does not say where the server is; give --listen the address that it printed");
  }
  std::string host = NumericHost(resolved.host());
  if (host == "0.0.0.0" || host == "[::]") host = "127.0.0.1";  // gRPC listens on both families.
  return fmt::format("{}:{}:{}", host.starts_with('[') ? "ipv6" : "ipv4", host, resolved.port());
}

}  // namespace hopwave::server
