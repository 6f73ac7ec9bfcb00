// Timing whole searches in the engine, alone or beside GAP.
#pragma once

#include <cstdint>
#include <string>

#include "engine/plan.h"
#include "engine/queries.h"
#include "sharding/rank.h"

namespace hopwave::bench {

struct BfsBenchmark {
  std::string graph;  // A file, or a generator such as kronecker:22.
  bool undirected = false;
  RankOptions ranks;
  Tuning tuning;
  BfsOutput output = BfsOutput::kDistances;
  int roots = 64;
  int trials = 3;
  uint64_t seed = 1;
  std::string gap_folder;  // Or empty.
  bool verbose = false;
};

// Prints its figures, with a one-line summary last. Raises if any answer is wrong.
void Run(const BfsBenchmark& benchmark);

}  // namespace hopwave::bench
