// Timing uniformly random pairs in the engine, in batches and one by one.
#pragma once

#include "bench/subject.h"

namespace hopwave::bench {

struct ReachBenchmark {
  GraphChoice graph;
  EngineChoice engine = {.tuning = {.small_query_edges = kSmallQueryEdges}};
  int pairs = 10'000;
  int trials = 3;
};

// Prints its figures. Raises if any answer is wrong.
void Run(const ReachBenchmark& benchmark);

}  // namespace hopwave::bench
