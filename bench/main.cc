// hopwave-bench: its command line.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <string>
#include <vector>

#include "bench/bfs_benchmark.h"

namespace hopwave::bench {
namespace {

void AddBfsCommand(CLI::App& app, BfsBenchmark& benchmark) {
  CLI::App& bfs = *app.add_subcommand("bfs", "Time and verify whole searches from random roots");
  bfs.add_option("GRAPH", benchmark.graph,
                 "A file, or kronecker:SCALE, uniform:SCALE or road:SIDE, which are undirected")
      ->required();
  bfs.add_flag("--undirected", benchmark.undirected, "Load the file undirected");
  bfs.add_option("--devices", benchmark.ranks.devices, "As for hopwave-server");
  bfs.add_option("--threads", benchmark.ranks.threads, "CPU threads; by default every core")
      ->check(CLI::Range(1, kMaxThreads));
  bfs.add_option_function<std::string>(
         "--merge",
         [&](const std::string& merge) { benchmark.tuning.allreduce_only = merge == "allreduce"; },
         "As for hopwave-server")
      ->check(CLI::IsMember({"auto", "allreduce"}));
  bfs.add_option_function<std::vector<std::string>>(
         "--result",
         [&](const std::vector<std::string>& names) {
           benchmark.outputs.clear();
           for (const std::string& name : names) benchmark.outputs.push_back(kOutputs.at(name));
         },
         "What a search must have ready, or several with commas; by default distances")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(kOutputs));
  bfs.add_option("--roots", benchmark.roots, "How many roots; by default 64")
      ->check(CLI::Range(1, 100'000));
  bfs.add_option("--trials", benchmark.trials, "A root's time is the best of these; by default 3")
      ->check(CLI::Range(1, 1000));
  bfs.add_option("--seed", benchmark.seed, "Chooses the roots and a generated graph");
  bfs.add_option("--gap", benchmark.gap_folder,
                 "Also time GAP, from the folder with its bfs and converter")
      ->check(CLI::ExistingDirectory);
  bfs.add_flag("--verbose", benchmark.verbose, "Print a line for each root");
  bfs.callback([&] { Run(benchmark); });
}

int Main(int argc, char** argv) {
  CLI::App app("Benchmarks of Hopwave's engine", "hopwave-bench");
  app.require_subcommand(1);
  BfsBenchmark benchmark;
  AddBfsCommand(app, benchmark);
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
  try {
    return hopwave::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hopwave-bench: %s\n", error.what());
    return 1;
  }
}
