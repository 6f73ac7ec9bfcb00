// hopwave-bench: its command line.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "bench/benchmarks.h"

namespace hopwave::bench {
namespace {

constexpr const char* kGraphHelp =
    "A file, or kronecker:SCALE, uniform:SCALE or road:SIDE, which are undirected";

void AddCount(CLI::App& flags, const std::string& name, int& count, int most,
              const std::string& help) {
  flags.add_option(name, count, help)->check(CLI::Range(1, most))->capture_default_str();
}

void AddEngineFlags(CLI::App& flags, EngineChoice& engine) {
  flags.add_option("--devices", engine.ranks.devices, "As for hopwave-server");
  flags.add_option("--threads", engine.ranks.threads, "CPU threads; by default every core")
      ->check(CLI::Range(1, kMaxThreads));
  flags.add_option("--merge", engine.tuning.allreduce_only, "As for hopwave-server")
      ->transform(CLI::CheckedTransformer(
          std::map<std::string, bool>{{"auto", false}, {"allreduce", true}}));
  flags.add_option("--small-query-edges", engine.tuning.small_query_edges, "As for hopwave-server")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
}

void AddResultFlag(CLI::App& flags, std::vector<BfsOutput>& outputs, const std::string& preset) {
  flags
      .add_option("--result", outputs,
                  "What a search must have ready, or several with commas; by default " + preset)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::CheckedTransformer(kOutputs));
}

// A command, and the benchmark that it fills in and runs.
template <typename Benchmark>
struct Command {
  Command(CLI::App& app, const std::string& name, const std::string& summary)
      : flags(*app.add_subcommand(name, summary)) {
    flags.callback([benchmark = benchmark] { Run(*benchmark); });
    if constexpr (requires { benchmark->names; }) {
      flags.add_option("GRAPH", benchmark->names, kGraphHelp)->required();
    } else {
      flags.add_option("GRAPH", benchmark->graph.name, kGraphHelp)->required();
    }
    if constexpr (requires { benchmark->engine; }) AddEngineFlags(flags, benchmark->engine);
    flags.add_flag("--undirected", benchmark->graph.undirected, "Load the file undirected");
    flags.add_option("--seed", benchmark->graph.seed, "Chooses the queries and a generated graph");
  }

  CLI::App& flags;
  std::shared_ptr<Benchmark> benchmark = std::make_shared<Benchmark>();
};

void AddBfsCommand(CLI::App& app) {
  const auto [flags, bfs] =
      Command<BfsBenchmark>(app, "bfs", "Time and verify whole searches from random roots");
  AddResultFlag(flags, bfs->outputs, "distances");
  AddCount(flags, "--roots", bfs->roots, 100'000, "How many roots");
  AddCount(flags, "--trials", bfs->trials, 1000, "A root's time is the best of these");
  flags.add_flag("--verbose", bfs->verbose, "Print a line for each root");
  flags.add_option("--save", bfs->save, "Write graph.mtx and searches.json here, for a peer")
      ->check(CLI::ExistingDirectory);
}

void AddTuneCommand(CLI::App& app) {
  const auto [flags, tune] = Command<TuneBenchmark>(
      app, "tune", "Time whole searches with other values of each tuning constant");
  AddCount(flags, "--roots", tune->roots, 100'000, "How many roots");
  AddCount(flags, "--trials", tune->trials, 1000, "A root's time is the best of these");
}

void AddBatchCommand(CLI::App& app) {
  const auto [flags, batch] = Command<BatchBenchmark>(
      app, "batch", "Time and verify whole searches as one batch, and one by one");
  AddResultFlag(flags, batch->outputs, "levels,distances");
  AddCount(flags, "--roots", batch->roots, 100'000, "How many searches");
  AddCount(flags, "--trials", batch->trials, 1000, "A time is the median of these");
}

void AddHopsCommand(CLI::App& app) {
  const auto [flags, hops] = Command<HopsBenchmark>(
      app, "hops", "Time and verify the neighbourhoods of random vertices, on graphs in turn");
  flags.add_option("--depth", hops->depth, "How many hops")->capture_default_str();
  AddCount(flags, "--queries", hops->queries, 1'000'000, "How many a trial, from fresh sources");
  AddCount(flags, "--trials", hops->trials, 1000, "A time is the median of these trials' means");
}

void AddReachCommand(CLI::App& app) {
  const auto [flags, reach] = Command<ReachBenchmark>(
      app, "reach", "Time and verify random pairs in the engine, in batches and one by one");
  AddCount(flags, "--pairs", reach->pairs, 1'000'000, "How many a batch");
  AddCount(flags, "--trials", reach->trials, 1000, "A batch's time is the median of these");
}

void AddSampleCommand(CLI::App& app) {
  const auto [flags, sample] =
      Command<SampleBenchmark>(app, "sample", "Time and verify samples, uniform and up to a time");
  AddCount(flags, "--seeds", sample->seeds, 1'000'000, "In a sample");
  AddCount(flags, "--trials", sample->trials, 1000, "A time is the median of these");
}

void AddValuesCommand(CLI::App& app) {
  const auto [flags, values] = Command<ValuesBenchmark>(
      app, "values", "Time and verify whole searches under a condition, and by cost");
  AddCount(flags, "--roots", values->roots, 1000, "A time is the median of these");
}

void AddRpcCommand(CLI::App& app) {
  const auto [flags, rpc] = Command<RpcBenchmark>(
      app, "rpc", "Load a running server with single-pair calls, and in turn with empty ones");
  flags.add_option("--server", rpc->server, "HOST:PORT or unix:PATH; it holds GRAPH for the run")
      ->required();
  AddCount(flags, "--clients", rpc->clients, 1024, "Each has a connection and one call under way");
  flags
      .add_option("--searches", rpc->searchers, "Time it all again beside this many whole searches")
      ->check(CLI::Range(0, 64));
  AddCount(flags, "--rounds", rpc->rounds, 1000, "In each, the kinds of call take turns");
  flags.add_option("--seconds", rpc->seconds, "The length of a turn")
      ->check(CLI::Range(0.01, 600.0))
      ->capture_default_str();
  AddCount(flags, "--pairs", rpc->pairs, 1'000'000, "How many random pairs the calls go round");
}

void AddBandwidthCommand(CLI::App& app) {
  CLI::App& flags = *app.add_subcommand("bandwidth", "Time reading the host's memory");
  const auto bandwidth = std::make_shared<BandwidthBenchmark>();
  flags.callback([bandwidth] { Run(*bandwidth); });
  AddCount(flags, "--threads", bandwidth->threads, kMaxThreads, "CPU threads");
  AddCount(flags, "--mebibytes", bandwidth->mebibytes, 1 << 20, "Far more than the caches hold");
  AddCount(flags, "--trials", bandwidth->trials, 1000, "The figure is the best of these");
}

int Main(int argc, char** argv) {
  CLI::App app("Benchmarks of Hopwave's engine and server", "hopwave-bench");
  app.require_subcommand(1);
  AddBfsCommand(app);
  AddTuneCommand(app);
  AddBatchCommand(app);
  AddHopsCommand(app);
  AddReachCommand(app);
  AddValuesCommand(app);
  AddSampleCommand(app);
  AddRpcCommand(app);
  AddBandwidthCommand(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace hopwave::bench

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A run that is stopped keeps what it has printed.
  try {
    return hopwave::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hopwave-bench: %s\n", error.what());
    return 1;
  }
}
