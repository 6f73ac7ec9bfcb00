// The handlers of hopwave.v1.Hopwave. They only translate between the API and the engine.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <functional>
#include <memory>
#include <vector>

#include "engine/engine.h"
#include "server/access.h"
#include "server/data_dir.h"
#include "server/dispatcher.h"

namespace hopwave::server {

// What the server has on disk.
struct Folders {
  const DataDir* data_dir = nullptr;
  bool durable = false;                     // Whether it has a state directory.
  std::vector<Restored> set_aside;          // What that holds, and is not being served.
  std::function<void()> on_change = [] {};  // Called when a version has come or gone.
};

// The first three, and the data directory, must outlive the service.
std::unique_ptr<grpc::Service> MakeService(Engine& engine, Dispatcher& dispatcher,
                                           const Access& access, Folders folders);

}  // namespace hopwave::server
