// Timing k-hop neighbourhoods on graphs of different sizes, in turns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/subject.h"

namespace hopwave::bench {

struct HopsBenchmark {
  std::vector<std::string> names;  // Each stands in turn for that of `graph`.
  GraphChoice graph;
  EngineChoice engine = {.tuning = {.small_query_edges = kSmallQueryEdges}};
  uint32_t depth = 2;
  int queries = 1000;
  int trials = 5;
};

// Prints a line for each graph. Raises if any answer is wrong.
void Run(const HopsBenchmark& benchmark);

}  // namespace hopwave::bench
