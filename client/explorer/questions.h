// The API's calls, from a request's body to its reply.
#pragma once

#include <string>
#include <string_view>

#include "client/cpp/client.h"
#include "client/explorer/body.h"

namespace hopwave::explorer {

// `question` is "bfs", "reach" or "paths", and any other raises kNotFound.
Json Ask(const client::Client& client, const std::string& graph, std::string_view question,
         std::string_view body);

}  // namespace hopwave::explorer
