// How fast the host's threads can read its memory, which bounds the CPU kernels.
#pragma once

#include "base/thread_team.h"

namespace hopwave::bench {

struct BandwidthBenchmark {
  int threads = AvailableCores();
  int mebibytes = 2048;
  int trials = 7;
};

// Prints the best trial's figure.
void Run(const BandwidthBenchmark& benchmark);

}  // namespace hopwave::bench
