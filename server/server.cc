#include "server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include <csignal>
#include <utility>

#include "base/fail.h"
#include "base/mappings.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "proto/wire.h"
#include "server/process/graph_log.h"
#include "server/process/log.h"
#include "server/process/preload.h"
#include "server/rpc/service.h"

namespace hopwave::server {
namespace {

constexpr uint64_t kLeastBufferBytes = 3 * wire::kMaxRequestBytes;

void SetLimits(const CallLimits& limits, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(wire::kMaxRequestBytes);

  // gRPC ends a handler's thread if this many others are idle, and starts one for the next call.
  // Its default of 2 makes a few busy clients cost a thread for most calls.
  constexpr int kMostIdleThreads = 64;
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostIdleThreads);

  // Some threads have no place: those that turn a call away, send a last message, or serve
  // reflection. Past this bound gRPC itself answers RESOURCE_EXHAUSTED. Health takes none of them.
  constexpr int kSpareThreads = 256;
  const size_t places = limits.running + limits.queued + limits.aside();

  // Requests that are still arriving lie in gRPC's buffers. Near this size it slows their senders,
  // and past it, it ends some with RESOURCE_EXHAUSTED.
  const uint64_t buffers = std::max(kLeastBufferBytes, HostBudget().limit() / 32);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(buffers).SetMaxThreads(
      static_cast<int>(places) + kSpareThreads));

  const auto timeout = static_cast<int>(limits.client_timeout.count());
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, timeout);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, timeout);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Clients ping too, to tell a long call from a dead server.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

void WarnOfUnprotected(std::string_view what, const std::string& address) {
  Log(LogLevel::kWarning, "unprotected",
      fmt::format("{} beyond loopback, with no access control", what), {{"address", address}});
}

}  // namespace

Server::Server(const Flags& flags)
    : flags_(flags),
      access_(flags.access),
      endpoint_("--listen", flags.listen, flags.insecure || access_.secure()),
      dispatcher_(flags.limits) {
  if (flags.socket) socket_endpoint_.emplace("--socket", "unix:" + *flags.socket, false);
  if (flags.metrics) {
    metrics_endpoint_.emplace("--metrics", *flags.metrics, flags.insecure || access_.secure());
  }
  if (flags.data_dir) data_dir_.emplace(*flags.data_dir);
  if (flags.preload) manifest_ = ReadManifest(*flags.preload);
  if (!manifest_.empty() && !data_dir_) {
    Fail(ErrorCode::kInvalidArgument, "--preload names files under --data-dir; give that too");
  }
  OpenDevices();
  sessions_.emplace(engine_->shared_scheduler());
}

void Server::OpenDevices() {
  OpenedRanks opened = OpenRanks(flags_.ranks);
  engine_.emplace(std::move(opened.ranks), flags_.tuning);
  if (!opened.reason.empty()) Log(LogLevel::kInfo, "devices", opened.reason);
  for (uint64_t rank = 0; const DeviceInfo& device : engine_->devices()) {
    Log(LogLevel::kInfo, "rank",
        fmt::format("rank {}: {} {} ({}), threads: {}, memory: {}", rank, device.backend,
                    device.ordinal, device.name, device.threads, FormatBytes(device.memory_bytes)),
        {{"rank", rank},
         {"backend", device.backend},
         {"ordinal", uint64_t{device.ordinal}},
         {"threads", uint64_t{device.threads}},
         {"memory_bytes", device.memory_bytes}});
    ++rank;
  }
}

void Server::LoadGraphs() {
  engine_->catalog().OnCompaction([](const Graph& graph) {
    LogCompaction(graph);
    ReleaseSpareBlocks();
  });
  std::vector<Restored> restored = flags_.state_dir ? Restore() : std::vector<Restored>();
  if (metrics_endpoint_) StartMetrics();
  const DataDir* const data_dir = data_dir_ ? &*data_dir_ : nullptr;
  Preload(manifest_, restored, data_dir, *engine_);
  ReleaseSpareBlocks();

  std::erase_if(restored,
                [](const Restored& found) { return found.outcome == Restored::Outcome::kServing; });
  service_ = MakeService(*engine_, dispatcher_, access_,
                         {.data_dir = data_dir,
                          .durable = flags_.state_dir.has_value(),
                          .set_aside = std::move(restored),
                          .on_change = [this] { UpdateHealth(); }},
                         &*sessions_);
}

std::vector<Restored> Server::Restore() {
  signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails a write, as a full disk does.
  const Stopwatch watch;
  const std::string& path = *flags_.state_dir;
  std::vector<Restored> restored = engine_->catalog().Open(path);
  for (const Restored& found : restored) LogRestored(found);
  const double seconds = std::chrono::duration<double>(watch.elapsed()).count();
  Log(LogLevel::kInfo, "state_opened",
      fmt::format("opened the state directory {} in {:.3f} s", Quote(path), seconds),
      {{"path", path}, {"seconds", seconds}});
  return restored;
}

void Server::StartMetrics() {
  metrics_.emplace(*metrics_endpoint_, Observed{*engine_, dispatcher_, ready_});
  const std::string address = metrics_endpoint_->AddressAt(metrics_->port());
  Log(LogLevel::kInfo, "metrics", fmt::format("metrics are at http://{}/metrics", address),
      {{"address", address}});
  if (!metrics_endpoint_->local()) WarnOfUnprotected("serving metrics", address);
}

void Server::ShareMemoryBeside(const Endpoint& endpoint) {
  try {
    if (!endpoint.path().empty()) sessions_->ListenBeside(endpoint.path());
  } catch (const Error& error) {
    Log(LogLevel::kWarning, "not_sharing",
        fmt::format("clients will send their arrays, and share no memory: {}", error.what()));
  }
}

std::string Server::Listen() {
  wire::KeepGrpcRunning();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  SetLimits(flags_.limits, builder);
  const auto on_refusal = [this](Method method, const Error& error) {
    dispatcher_.NoteRefusal(method, error);
  };
  int port = 0;
  builder.AddListeningPort(endpoint_.address(), access_.Credentials(on_refusal), &port);
  ShareMemoryBeside(endpoint_);
  if (socket_endpoint_) {
    builder.AddListeningPort(socket_endpoint_->address(), access_.Credentials(on_refusal));
    ShareMemoryBeside(*socket_endpoint_);
  }
  builder.RegisterService(service_.get());
  std::unique_lock lock(health_mutex_);
  grpc_ = builder.BuildAndStart();
  if (grpc_ == nullptr) {
    Fail(ErrorCode::kFailedPrecondition, "cannot listen on {}: the log above has the cause",
         Quote(endpoint_.address()));
  }
  serving_ = true;
  lock.unlock();
  UpdateHealth();
  if (!ready_) {
    Log(LogLevel::kError, "incomplete",
        "health is NOT_SERVING until each stored graph that is not being served has been loaded "
        "again "
        "or unloaded");
  }

  std::string address = endpoint_.AddressAt(port);
  if (!endpoint_.local() && !access_.secure()) WarnOfUnprotected("listening", address);
  Log(LogLevel::kInfo, "ready", fmt::format("ready at {}: {}", Quote(address), access_.Describe()),
      {{"address", address}});
  return address;
}

void Server::UpdateHealth() {
  const std::lock_guard lock(health_mutex_);
  if (!serving_ || ready_) return;  // Only a start can lose a graph.
  ready_ = engine_->catalog().IsWhole();
  for (const char* const service : {"", "hopwave.v1.Hopwave"}) {
    grpc_->GetHealthCheckService()->SetServingStatus(service, ready_);
  }
}

void Server::StopServing(const Error& cause) {
  const std::lock_guard lock(health_mutex_);
  serving_ = ready_ = false;
  admission().Close(cause);
  grpc_->GetHealthCheckService()->Shutdown();
}

void Server::Disconnect(std::chrono::milliseconds linger) {
  grpc_->Shutdown(std::chrono::system_clock::now() + linger);
}

}  // namespace hopwave::server
