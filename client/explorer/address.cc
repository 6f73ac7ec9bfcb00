#include <arpa/inet.h>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "client/explorer/explorer.h"

namespace hopwave::explorer {

Address Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host == "localhost") host = "127.0.0.1";
  const bool is_v6 = host.starts_with('[') && host.ends_with(']');
  if (is_v6) host = host.substr(1, host.size() - 2);
  const std::optional<uint16_t> port = ParseDecimal<uint16_t>(text.substr(colon + 1));
  in6_addr parsed{};
  if (port && inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(host).c_str(), &parsed) == 1) {
    return {std::string(host), *port};
  }
  Fail(ErrorCode::kInvalidArgument,
       "--listen takes localhost or an IP address, and a port, as 127.0.0.1:8080, not {}",
       Quote(text));
}

bool Address::IsLoopback() const { return host.starts_with("127.") || host == "::1"; }

std::string Address::HostInUrl() const {
  if (host == "0.0.0.0") return "127.0.0.1";
  if (host == "::") return "[::1]";
  return host.find(':') == std::string::npos ? host : "[" + host + "]";
}

}  // namespace hopwave::explorer
