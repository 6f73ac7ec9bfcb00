// The parts of a server, put together.
#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "hopwave/v1/loading.pb.h"
#include "server/access/access.h"
#include "server/access/data_dir.h"
#include "server/access/endpoint.h"
#include "server/calls/dispatcher.h"
#include "server/memory/sessions.h"
#include "server/process/flags.h"
#include "server/process/metrics.h"

namespace hopwave::server {

// Call the methods in the order listed. engine() and admission() are for any thread at any time.
class Server {
 public:
  // Checks all that is quick to check, and then opens the devices and warms them up.
  explicit Server(const Flags& flags);

  const Engine& engine() const { return *engine_; }
  Admission& admission() { return dispatcher_.admission(); }

  // Restores the state directory, starts the metrics, and preloads.
  void LoadGraphs();

  // Returns the address, with the port that was given.
  std::string Listen();

  // Turns health to NOT_SERVING, and refuses new calls with `cause`.
  void StopServing(const Error& cause);

  // Gives replies `linger` to go out, closes the connections, and waits for every handler.
  void Disconnect(std::chrono::milliseconds linger);

 private:
  void OpenDevices();
  std::vector<Restored> Restore();
  void StartMetrics();
  void ShareMemoryBeside(const Endpoint& endpoint);
  void UpdateHealth();

  const Flags flags_;
  const Access access_;
  const Endpoint endpoint_;
  std::optional<Endpoint> socket_endpoint_;
  std::optional<Endpoint> metrics_endpoint_;
  std::optional<DataDir> data_dir_;
  std::vector<v1::LoadHeader> manifest_;
  std::optional<Engine> engine_;
  std::optional<Sessions> sessions_;
  Dispatcher dispatcher_;
  std::mutex health_mutex_;
  bool serving_ = false;
  std::atomic<bool> ready_ = false;  // It is serving, and lacks nothing that was stored.
  std::optional<MetricsServer> metrics_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> grpc_;
};

}  // namespace hopwave::server
