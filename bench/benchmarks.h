// What each command of hopwave-bench takes. Its Run() prints figures, and raises if an answer is
// wrong.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/thread_team.h"
#include "bench/subject.h"

namespace hopwave::bench {

// Timing whole searches in the engine.
struct BfsBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  std::vector<BfsOutput> outputs = {BfsOutput::kDistances};  // Each is timed.
  int roots = 64;
  int trials = 3;
  bool verbose = false;
  std::string save;  // If given, a folder that gets what a peer needs to do the same work.
};

// Timing a batch of whole searches beside the same searches one by one.
struct BatchBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  std::vector<BfsOutput> outputs = {BfsOutput::kLevelSizes, BfsOutput::kDistances};
  int roots = 64;
  int trials = 5;
};

// Timing k-hop neighbourhoods on graphs of different sizes, in turns.
struct HopsBenchmark {
  std::vector<std::string> names;  // Each stands in turn for that of `graph`.
  GraphChoice graph;
  EngineChoice engine = {.tuning = {.small_query_edges = kSmallQueryEdges}};
  uint32_t depth = 2;
  int queries = 1000;
  int trials = 5;
};

// Timing uniformly random pairs in the engine, in batches and one by one.
struct ReachBenchmark {
  GraphChoice graph;
  EngineChoice engine = {.tuning = {.small_query_edges = kSmallQueryEdges}};
  int pairs = 10'000;
  int trials = 3;
};

// Timing whole searches under a condition that half the edges pass, and by cost.
struct ValuesBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  int roots = 3;
};

// Timing samples of three hops with a column, uniform and up to a time.
struct SampleBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  int seeds = 1024;
  int trials = 3;
};

// A load generator: single-pair calls to a running server, beside calls that do no work.
struct RpcBenchmark {
  std::string server;
  GraphChoice graph;
  int clients = 8;     // Each has a connection, and calls again as soon as it has its answer.
  int searchers = 0;   // If any, all is timed again while they run whole searches.
  int rounds = 5;      // In each, the kinds of call take turns.
  double seconds = 1;  // Of one turn.
  int pairs = 50'000;  // Used in a cycle.
};

// Sweeps the constants that steer a search, one at a time from their defaults.
struct TuneBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  int roots = 4;
  int trials = 3;
};

// How fast the host's threads can read its memory, which bounds the CPU kernels.
struct BandwidthBenchmark {
  int threads = AvailableCores();
  int mebibytes = 2048;
  int trials = 7;
};

void Run(const BfsBenchmark& benchmark);
void Run(const BatchBenchmark& benchmark);
void Run(const HopsBenchmark& benchmark);
void Run(const ReachBenchmark& benchmark);
void Run(const ValuesBenchmark& benchmark);
void Run(const SampleBenchmark& benchmark);
void Run(const RpcBenchmark& benchmark);
void Run(const TuneBenchmark& benchmark);
void Run(const BandwidthBenchmark& benchmark);

}  // namespace hopwave::bench
