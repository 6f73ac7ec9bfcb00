// Timing a batch of whole searches beside the same searches one by one.
#pragma once

#include <vector>

#include "bench/subject.h"

namespace hopwave::bench {

struct BatchBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  std::vector<BfsOutput> outputs = {BfsOutput::kLevelSizes, BfsOutput::kDistances};
  int roots = 64;
  int trials = 5;
};

// Prints a line for each output. Raises if any answer is wrong.
void Run(const BatchBenchmark& benchmark);

}  // namespace hopwave::bench
