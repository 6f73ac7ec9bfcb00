// The handler of components.proto.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

Download<v1::ComponentsRequest, v1::ComponentsResponse> Components;

}  // namespace hopwave::server
