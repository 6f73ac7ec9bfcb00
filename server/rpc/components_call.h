// The handler of components.proto.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

void Components(Served& served, Call& call, const v1::ComponentsRequest& request,
                Send<v1::ComponentsResponse> send);

}  // namespace hopwave::server
