#include "server/process/metrics.h"

#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <array>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "engine/index/index.h"
#include "server/calls/status.h"

namespace hopwave::server {
namespace {

using Type = prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

// All that ToStatus() gives. rate() misses the first error of a series that did not start at 0.
constexpr std::array kErrorCodes = {
    grpc::CANCELLED,         grpc::INVALID_ARGUMENT,   grpc::DEADLINE_EXCEEDED,   grpc::NOT_FOUND,
    grpc::PERMISSION_DENIED, grpc::RESOURCE_EXHAUSTED, grpc::FAILED_PRECONDITION, grpc::INTERNAL,
    grpc::UNAVAILABLE,       grpc::UNAUTHENTICATED};

struct Family : prometheus::MetricFamily {
  template <typename Number>
  void Add(Number value, Labels labels = {}) {
    prometheus::ClientMetric& series = metric.emplace_back();
    series.label = std::move(labels);
    (type == Type::Counter ? series.counter.value : series.gauge.value) =
        static_cast<double>(value);
  }

  void Add(const Durations& durations, Labels labels = {}) {
    prometheus::ClientMetric& series = metric.emplace_back();
    series.label = std::move(labels);
    auto& histogram = series.histogram;
    histogram.sample_sum = durations.seconds;
    for (size_t i = 0; i < durations.buckets.size(); ++i) {
      histogram.sample_count += durations.buckets[i];
      histogram.bucket.push_back({.cumulative_count = histogram.sample_count,
                                  .upper_bound = i < Durations::kUpperBounds.size()
                                                     ? Durations::kUpperBounds[i]
                                                     : std::numeric_limits<double>::infinity()});
    }
  }
};

struct Scrape {
  Family& Add(const char* name, const char* help, Type type) {
    return families.emplace_back(Family{{.name = name, .help = help, .type = type}});
  }
  Family& Counter(const char* name, const char* help) { return Add(name, help, Type::Counter); }
  Family& Gauge(const char* name, const char* help) { return Add(name, help, Type::Gauge); }
  Family& Histogram(const char* name, const char* help) { return Add(name, help, Type::Histogram); }

  std::deque<Family> families;
};

void AddCalls(const Dispatcher& dispatcher, Scrape& scrape) {
  const CallCounts& counts = dispatcher.counts();
  Family& calls = scrape.Counter("hopwave_calls_total", "Calls that have ended.");
  Family& errors = scrape.Counter("hopwave_call_errors_total", "Calls that have failed.");
  Family& running = scrape.Histogram("hopwave_call_run_seconds", "Time of a call, once let in.");
  for (size_t i = 0; i < Method::All().size(); ++i) {
    const std::string method(Method::All()[i].name);
    uint64_t ended = counts.methods[i].by_status[grpc::OK];
    for (const grpc::StatusCode code : kErrorCodes) {
      const uint64_t failed = counts.methods[i].by_status[code];
      errors.Add(failed, {{"method", method}, {"code", NameOf(code)}});
      ended += failed;
    }
    calls.Add(ended, {{"method", method}});
    running.Add(counts.methods[i].running, {{"method", method}});
  }
  scrape.Histogram("hopwave_call_queue_seconds", "Time that a call waited for its turn.")
      .Add(counts.queued);
  const Admission::Occupancy now = dispatcher.admission().occupancy();
  scrape.Gauge("hopwave_calls_running", "Calls that have their turn.").Add(now.running);
  scrape.Gauge("hopwave_calls_queued", "Calls that wait for their turn.").Add(now.queued);
}

void AddDevices(const Engine& engine, Scrape& scrape) {
  using Seconds = std::chrono::duration<double>;
  const Activity activity = engine.activity();
  scrape.Counter("hopwave_edges_traversed_total", "Edges that searches have traversed.")
      .Add(activity.edges);
  scrape.Counter("hopwave_merge_bytes_total", "Bytes that the ranks have put into collectives.")
      .Add(activity.merge_bytes);
  scrape.Counter("hopwave_collectives_total", "Collectives that the ranks have called.")
      .Add(activity.collectives);
  scrape.Counter("hopwave_device_wait_seconds_total", "Time that jobs waited for the devices.")
      .Add(Seconds(activity.waiting).count());
  scrape.Counter("hopwave_device_busy_seconds_total", "Time that jobs kept the devices.")
      .Add(Seconds(activity.running).count());

  Family& used = scrape.Gauge("hopwave_device_memory_used_bytes", "Memory in use on a device.");
  Family& total = scrape.Gauge("hopwave_device_memory_total_bytes", "A device's memory.");
  for (size_t rank = 0; const DeviceInfo& device : engine.devices()) {
    const Labels labels = {{"rank", std::to_string(rank)},
                           {"device", fmt::format("{}:{}", device.backend, device.ordinal)}};
    used.Add(activity.device_bytes[rank++], labels);
    total.Add(device.memory_bytes, labels);
  }
  scrape.Gauge("hopwave_host_memory_used_bytes", "Host memory that counts against the limit.")
      .Add(HostBudget().used());
  scrape.Gauge("hopwave_host_memory_limit_bytes", "The limit on host memory.")
      .Add(HostBudget().limit());
}

void AddGraphs(const Catalog& catalog, Scrape& scrape) {
  Family& version = scrape.Gauge("hopwave_graph_version", "A loaded graph's version.");
  Family& vertices = scrape.Gauge("hopwave_graph_vertices", "A loaded graph's vertices.");
  Family& edges = scrape.Gauge("hopwave_graph_edges", "A loaded graph's edges.");
  Family& pending =
      scrape.Gauge("hopwave_graph_pending_changes", "Changes since a graph was compacted.");
  Family& log = scrape.Gauge("hopwave_graph_log_bytes", "The size of a graph's log.");
  Family& ended = scrape.Gauge("hopwave_graph_last_compaction_timestamp_seconds",
                               "When a graph was last compacted, or 0.");
  Family& took = scrape.Gauge("hopwave_graph_last_compaction_seconds", "How long that took.");
  Family& failing =
      scrape.Gauge("hopwave_graph_compaction_failing", "1 if a graph's last compaction failed.");
  Family& indexed =
      scrape.Gauge("hopwave_index_state", "A graph's index: 0 none, 1 building, 2 ready, 3 stale.");
  Family& index_bytes = scrape.Gauge("hopwave_index_bytes", "The host memory that it takes.");
  Family& builds = scrape.Counter("hopwave_index_builds_total", "How often it has been built.");
  Family& pairs = scrape.Counter("hopwave_index_pairs_total", "Pairs that were put to it.");
  Family& settled = scrape.Counter("hopwave_index_settled_total", "Those that needed no search.");
  for (const Stage stage : {Stage::kActive, Stage::kStaged}) {
    for (const auto& [name, graph] : catalog.List(stage)) {
      const Labels labels = {{"graph", name},
                             {"stage", stage == Stage::kActive ? "active" : "staged"}};
      version.Add(graph->version(), labels);
      vertices.Add(graph->info().vertices, labels);
      edges.Add(graph->info().edges, labels);
      const Upkeep& upkeep = graph->upkeep();
      pending.Add(graph->topology().backlog().changes, labels);
      log.Add(upkeep.log_bytes, labels);
      ended.Add(upkeep.last_compaction.count(), labels);
      took.Add(upkeep.last_compaction_time.count(), labels);
      failing.Add(!upkeep.failure.empty(), labels);
      const IndexInfo index = DescribeIndex(*graph);
      indexed.Add(static_cast<int>(index.state), labels);
      index_bytes.Add(index.bytes, labels);
      builds.Add(index.builds, labels);
      pairs.Add(index.pairs, labels);
      settled.Add(index.settled, labels);
    }
  }
}

class Collector final : public prometheus::Collectable {
 public:
  explicit Collector(Observed observed) : observed_(observed) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Scrape scrape;
    scrape.Gauge("hopwave_ready", "1 while health is SERVING.").Add(observed_.ready.load());
    AddCalls(observed_.dispatcher, scrape);
    AddDevices(observed_.engine, scrape);
    AddGraphs(observed_.engine.catalog(), scrape);
    return {std::move_iterator(scrape.families.begin()), std::move_iterator(scrape.families.end())};
  }

 private:
  const Observed observed_;
};

}  // namespace

MetricsServer::MetricsServer(const Endpoint& endpoint, Observed observed)
    : collector_(std::make_shared<Collector>(observed)) {
  // The timeout keeps a scraper that stalls from holding one of the threads.
  std::vector<std::string> options = {
      "listening_ports", endpoint.address(), "num_threads", "4", "request_timeout_ms", "5000"};
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(std::move(options));
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot serve metrics on {}: {}",
         Quote(endpoint.address()), error.what());
  }
  exposer_->RegisterCollectable(collector_);
}

MetricsServer::~MetricsServer() = default;

int MetricsServer::port() const { return exposer_->GetListeningPorts().front(); }

}  // namespace hopwave::server
