// Timing whole searches in the engine, alone or beside GAP.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/plan.h"
#include "engine/queries.h"
#include "sharding/rank.h"

namespace hopwave::bench {

inline const std::map<std::string, BfsOutput> kOutputs = {{"levels", BfsOutput::kLevelSizes},
                                                          {"distances", BfsOutput::kDistances},
                                                          {"parents", BfsOutput::kParents}};

struct BfsBenchmark {
  std::string graph;  // A file, or a generator such as kronecker:22.
  bool undirected = false;
  RankOptions ranks;
  Tuning tuning;
  std::vector<BfsOutput> outputs = {BfsOutput::kDistances};  // Each is timed.
  int roots = 64;
  int trials = 3;
  uint64_t seed = 1;
  std::string gap_folder;  // Or empty.
  bool verbose = false;
};

// Prints its figures, with a line for each output last. Raises if any answer is wrong.
void Run(const BfsBenchmark& benchmark);

}  // namespace hopwave::bench
