// A page and a JSON API, over HTTP, that ask a server's graphs questions and change nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "client/cpp/client.h"

namespace hopwave::explorer {

struct Address {
  std::string host = "127.0.0.1";  // An IP address, with no brackets.
  int port = 0;                    // 0 takes any that is free.

  // From HOST:PORT, where the host is localhost or an IP address. Raises kInvalidArgument.
  static Address Parse(std::string_view text);

  bool IsLoopback() const;
  std::string HostInUrl() const;  // At which this machine reaches it.
};

// Serves until the process ends. Once it listens, it gives `announce` the page's URL, with a new
// token. With `only`, no other graph can be seen. Raises kFailedPrecondition if the address cannot
// be had.
[[noreturn]] void Serve(const client::Client& client, const std::optional<std::string>& only,
                        Address address, const std::function<void(const std::string&)>& announce);

}  // namespace hopwave::explorer
