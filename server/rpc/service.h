// The service hopwave.v1.Hopwave.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/calls/dispatcher.h"
#include "server/rpc/served.h"

namespace hopwave::server {

// What is not copied, and the data directory, must outlive the service.
std::unique_ptr<grpc::Service> MakeService(Engine& engine, Dispatcher& dispatcher,
                                           const Access& access, Folders folders,
                                           Sessions* sessions = nullptr);

}  // namespace hopwave::server
