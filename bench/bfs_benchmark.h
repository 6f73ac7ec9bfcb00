// Timing whole searches in the engine.
#pragma once

#include <string>
#include <vector>

#include "bench/subject.h"

namespace hopwave::bench {

struct BfsBenchmark {
  GraphChoice graph;
  EngineChoice engine;
  std::vector<BfsOutput> outputs = {BfsOutput::kDistances};  // Each is timed.
  int roots = 64;
  int trials = 3;
  bool verbose = false;
  std::string save;  // If given, a folder that gets what a peer needs to do the same work.
};

// Prints its figures, with a line for each output last. Raises if any answer is wrong.
void Run(const BfsBenchmark& benchmark);

}  // namespace hopwave::bench
