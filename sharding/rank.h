// Ranks, and how a --devices value becomes them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/thread_team.h"
#include "kernels/device.h"
#include "sharding/communicator.h"

namespace hopwave {

inline constexpr uint32_t kMaxRanks = 256;
inline constexpr int kMaxThreads = 4096;

// One device and its link to the others. A rank shares nothing else, so it can be a thread or a
// process.
struct Rank {
  uint32_t index = 0;
  uint32_t count = 1;
  std::unique_ptr<ThreadTeam> team;  // Builds its shards and, on a CPU, runs its kernels.
  std::unique_ptr<Device> device;
  std::unique_ptr<Communicator> communicator;
};

struct RankOptions {
  std::string devices = "auto";  // auto, cpu, cpu:N, cuda or cuda:A,B,...
  int threads = 0;          // For all ranks together, each getting at least one. 0: every core.
  unsigned max_blocks = 0;  // Caps every CUDA grid. 0: as many as keep the GPU full.
};

struct OpenedRanks {
  std::vector<Rank> ranks;
  std::string reason;  // Which devices were chosen and why, for the log.
};

// Raises kInvalidArgument for malformed options, and kFailedPrecondition for a device that is not
// there.
OpenedRanks OpenRanks(const RankOptions& options);

}  // namespace hopwave
