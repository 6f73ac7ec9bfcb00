// A load generator: single-pair calls to a running server, beside calls that do no work.
#pragma once

#include <string>

#include "bench/subject.h"

namespace hopwave::bench {

struct RpcBenchmark {
  std::string server;
  GraphChoice graph;
  int clients = 8;     // Each has a connection, and calls again as soon as it has its answer.
  int searchers = 0;   // If any, all is timed again while they run whole searches.
  int rounds = 5;      // In each, the kinds of call take turns.
  double seconds = 1;  // Of one turn.
  int pairs = 50'000;  // Used in a cycle.
};

// Prints the throughput, p50 and p99 of each kind of call. Raises if any answer is wrong.
void Run(const RpcBenchmark& benchmark);

}  // namespace hopwave::bench
