// The Prometheus endpoint. docs/operation.md lists what it serves.
#pragma once

#include <atomic>
#include <memory>

#include "engine/engine.h"
#include "server/access/endpoint.h"
#include "server/calls/dispatcher.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace hopwave::server {

// Each scrape reads these afresh, so a series lasts as long as what it describes.
struct Observed {
  Engine& engine;
  const Dispatcher& dispatcher;
  const std::atomic<bool>& ready;
};

// Serves /metrics from threads of its own, until it is destroyed.
class MetricsServer {
 public:
  // Raises kFailedPrecondition if it cannot listen.
  MetricsServer(const Endpoint& endpoint, Observed observed);
  ~MetricsServer();

  int port() const;

 private:
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace hopwave::server
