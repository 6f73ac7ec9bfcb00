#include "bench/benchmarks.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <vector>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "bench/samples.h"
#include "bench/served_graph.h"
#include "client/cpp/call.h"
#include "proto/health.h"

namespace hopwave::bench {
namespace {

// Opens the connections and fills the server's pools.
constexpr double kWarmUpSeconds = 0.2;

struct Caller {
  explicit Caller(const std::string& address)
      : client(address), health(client::Connection(address).link()->channel) {}

  void CheckHealth() {
    grpc::ClientContext context;
    grpc::Status status;
    if (!health.Call(context, status)) Fail(ErrorCode::kUnavailable, "the server is not serving");
  }

  client::Client client;
  wire::HealthCheck health;
};

// A kind of call, and its figures so far.
struct Series {
  double rate() const { return static_cast<double>(latencies.size()) / seconds; }
  double Microseconds(int percent) const { return Percentile(latencies, percent) * 1e6; }

  std::string name;
  std::function<void(Caller&)> call;
  std::vector<double> latencies;
  double seconds = 0;
};

void TakeTurn(std::deque<Caller>& callers, double seconds, Series& series) {
  const Stopwatch watch;
  const auto keep_calling = [&](Caller* caller) {
    std::vector<double> latencies;
    double now = Seconds(watch.elapsed());
    do {
      const double start = now;
      series.call(*caller);
      now = Seconds(watch.elapsed());
      latencies.push_back(now - start);
    } while (now < seconds);
    return latencies;
  };
  std::vector<std::future<std::vector<double>>> running;
  running.reserve(callers.size());
  for (Caller& caller : callers) {
    running.push_back(std::async(std::launch::async, keep_calling, &caller));
  }
  for (const auto& caller : running) caller.wait();
  series.seconds += Seconds(watch.elapsed());
  for (auto& caller : running) {
    const std::vector<double> latencies = caller.get();
    series.latencies.insert(series.latencies.end(), latencies.begin(), latencies.end());
  }
}

// The first series is compared with each of the others.
void Print(const std::vector<Series>& all) {
  const Series& first = all.front();
  for (const Series& series : all) {
    fmt::print("  {:<14} {:7.0f} calls/s, p50 {:6.0f} us, p99 {:6.0f} us", series.name,
               series.rate(), series.Microseconds(50), series.Microseconds(99));
    if (&series != &first) {
      fmt::print("; {} has {:.0f}% of this rate and {:.2f}x this p99", first.name,
                 100 * first.rate() / series.rate(),
                 first.Microseconds(99) / series.Microseconds(99));
    }
    fmt::print("\n");
  }
}

void Measure(const RpcBenchmark& benchmark, const ServedGraph& graph, int searchers) {
  std::atomic<uint64_t> pairs = 0;
  std::vector<Series> all = {
      {"Reach", [&](Caller& caller) { graph.AskPair(caller.client, pairs++); }},
      {"health check", &Caller::CheckHealth},
      {"DescribeServer", [](Caller& caller) { caller.client.DescribeServer(); }}};
  std::deque<Caller> callers;
  for (int i = 0; i < benchmark.clients; ++i) callers.emplace_back(benchmark.server);

  std::atomic<uint64_t> searches = 0;
  std::atomic<bool> done = false;
  std::vector<std::future<void>> searching(searchers);
  {
    const absl::Cleanup stop = [&] { done = true; };
    for (std::future<void>& searcher : searching) {
      searcher = std::async(std::launch::async, [&] {
        const client::Client client(benchmark.server);
        while (!done) graph.SearchWhole(client, searches++);
      });
    }
    for (Series unrecorded : all) TakeTurn(callers, kWarmUpSeconds, unrecorded);
    for (int round = 0; round < benchmark.rounds; ++round) {
      for (Series& series : all) TakeTurn(callers, benchmark.seconds, series);
    }
  }
  for (std::future<void>& searcher : searching) searcher.get();

  fmt::print("{} clients, {} pairs verified", benchmark.clients, pairs.load());
  if (searchers > 0) {
    fmt::print(", beside {} whole searches, {} at a time", searches.load(), searchers);
  }
  fmt::print(":\n");
  Print(all);
}

}  // namespace

void Run(const RpcBenchmark& benchmark) {
  const ServedGraph graph(benchmark.server, benchmark.graph, benchmark.pairs);
  Measure(benchmark, graph, /*searchers=*/0);
  if (benchmark.searchers > 0) Measure(benchmark, graph, benchmark.searchers);
}

}  // namespace hopwave::bench
