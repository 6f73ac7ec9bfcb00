// hopwave-server: opens the devices, and serves the API on them until it is told to stop.
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <csignal>
#include <cstdio>
#include <optional>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "engine/engine.h"
#include "proto/wire.h"
#include "server/endpoint.h"
#include "server/flags.h"
#include "server/service.h"

namespace hopwave::server {
namespace {

// Threads inherit the mask, so this comes before any is started.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void LogToStandardError() {
  signal(SIGPIPE, SIG_IGN);  // Losing the reader of a log is no reason to stop serving.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("hopwave"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
  gpr_set_log_function([](gpr_log_func_args* entry) {
    spdlog::log(
        entry->severity == GPR_LOG_SEVERITY_ERROR ? spdlog::level::warn : spdlog::level::info,
        "gRPC: {:?}", std::string_view(entry->message));
  });
}

std::unique_ptr<grpc::Server> Start(grpc::Service& service, const Endpoint& endpoint, int& port) {
  // gRPC ends a handler's thread if this many others are idle, and starts one for the next call.
  // Its default of 2 makes a few busy clients cost a thread for most calls.
  constexpr int kMostIdleThreads = 64;
  wire::KeepGrpcRunning();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(wire::kMaxRequestBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostIdleThreads);
  builder.AddListeningPort(endpoint.address(), grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    Fail(ErrorCode::kFailedPrecondition, "cannot listen on {}: the log above has the cause",
         Quote(endpoint.address()));
  }
  server->GetHealthCheckService()->SetServingStatus("hopwave.v1.Hopwave", true);
  return server;
}

// Returns what the directory holds and cannot be served.
std::vector<Restored> Restore(Engine& engine, const std::string& state_dir) {
  signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails a write, as a full disk does.
  const spdlog::stopwatch watch;
  std::vector<Restored> set_aside;
  for (Restored& found : engine.catalog().Open(state_dir)) {
    if (found.outcome == Restored::Outcome::kServing) {
      spdlog::info("restored {}: version {}{}", found.name, found.graph->version(),
                   found.stage == Stage::kStaged ? ", staged" : "");
    } else {
      spdlog::error("{} is not being served, and is kept in {}: {}", Quote(found.name),
                    Quote(found.path), found.cause);
      set_aside.push_back(std::move(found));
    }
  }
  spdlog::info("opened the state directory {} in {:.3f} s", Quote(state_dir), watch);
  return set_aside;
}

void Serve(const Flags& flags) {
  const sigset_t stop_signals = BlockStopSignals();
  LogToStandardError();
  if (flags.memory_limit) HostBudget().set_limit(*flags.memory_limit);

  const Endpoint endpoint(flags.listen, flags.insecure);
  std::optional<DataDir> data_dir;
  if (flags.data_dir) data_dir.emplace(*flags.data_dir);
  OpenedRanks opened = OpenRanks(flags.ranks);
  Engine engine(std::move(opened.ranks), flags.tuning);
  Folders folders{.data_dir = data_dir ? &*data_dir : nullptr,
                  .durable = flags.state_dir.has_value()};
  if (flags.state_dir) folders.set_aside = Restore(engine, *flags.state_dir);
  const std::unique_ptr<grpc::Service> service = MakeService(engine, std::move(folders));
  int port = 0;
  const std::unique_ptr<grpc::Server> server = Start(*service, endpoint, port);

  if (!opened.reason.empty()) spdlog::info("{}", opened.reason);
  for (int rank = 0; const DeviceInfo& device : engine.devices()) {
    spdlog::info("rank {}: {} {} ({}), threads: {}, memory: {}", rank++, device.backend,
                 device.ordinal, device.name, device.threads, FormatBytes(device.memory_bytes));
  }
  if (!endpoint.local()) spdlog::warn("listening beyond loopback, with no access control");
  std::printf("listening on %s\n", endpoint.AddressAt(port).c_str());
  std::fflush(stdout);

  constexpr timespec kHealthInterval = {.tv_sec = 1};
  while (sigtimedwait(&stop_signals, nullptr, &kHealthInterval) < 0) {
    if (!engine.healthy()) server->GetHealthCheckService()->SetServingStatus(false);
  }
  spdlog::info("stopping");
  // A deadline that has passed cancels the running calls. This then waits for their handlers.
  server->Shutdown(std::chrono::system_clock::now());
}

int Complain(const std::exception& error, int status) {
  std::fprintf(stderr, "hopwave-server: %s\n", error.what());
  return status;
}

}  // namespace
}  // namespace hopwave::server

int main(int argc, char** argv) {
  namespace server = hopwave::server;
  try {
    if (const auto flags = server::ParseFlags(argc, argv)) server::Serve(*flags);
    return 0;
  } catch (const hopwave::Error& error) {
    return server::Complain(error, error.code() == hopwave::ErrorCode::kInvalidArgument ? 2 : 1);
  } catch (const std::exception& error) {
    return server::Complain(error, 1);
  }
}
