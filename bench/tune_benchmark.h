// Sweeps the constants that steer a search, one at a time from their defaults.
#pragma once

#include "bench/subject.h"

namespace hopwave::bench {

struct TuneBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  int roots = 4;
  int trials = 3;
};

// Prints a line for each value, and then the best. Raises if a search is wrong.
void Run(const TuneBenchmark& benchmark);

}  // namespace hopwave::bench
