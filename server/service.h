// The handlers of hopwave.v1.Hopwave. They only translate between the API and the engine.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "engine/engine.h"

namespace hopwave::server {

// `engine` must outlive the service.
std::unique_ptr<grpc::Service> MakeService(Engine& engine);

}  // namespace hopwave::server
