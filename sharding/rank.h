// Ranks, and how a --devices value becomes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/thread_team.h"
#include "kernels/device.h"
#include "sharding/communicator.h"
#include "sharding/process_group.h"

namespace hopwave {

inline constexpr uint32_t kMaxRanks = 256;
inline constexpr int kMaxThreads = 4096;

// One device and its link to the others. A rank needs nothing else, so it can be a thread or a
// process.
struct Rank {
  uint32_t index = 0;
  uint32_t count = 1;
  bool reads_peers = false;          // Every rank's kernels can read every rank's memory.
  std::unique_ptr<ThreadTeam> team;  // Builds its shards and, on a CPU, runs its kernels.
  std::unique_ptr<Device> device;
  std::shared_ptr<Communicator> communicator;
  std::shared_ptr<ProcessGroup> processes;  // If the other ranks are in other processes.

  // Whether it must fetch the other ranks' rows of a matrix, and cannot read them where they lie.
  bool gathers_rows() const { return count > 1 && !(reads_peers && device->shares_host_memory()); }

  // Whether it is in another process than the callers, and so has only copies of their arrays.
  bool follows() const { return processes != nullptr && index != 0; }
};

// Makes whatever the rank waits for from its peers raise kUnavailable. Any thread may call it.
void Interrupt(const Rank& rank);

// For a rank that cannot go on. Its device has let go of the caller's memory when this returns.
void GiveUp(const Rank& rank);

struct RankOptions {
  std::string devices = "auto";  // auto, cpu, cpu:N, cuda or cuda:A,B,...
  int threads = 0;          // For all ranks together, each getting at least one. 0: every core.
  unsigned max_blocks = 0;  // Caps every CUDA grid. 0: as many as keep the GPU full.
  std::chrono::milliseconds set_up_limit = std::chrono::minutes(2);  // For GPUs to connect.

  // If set, every process of it opens one rank, at the same time. `threads` are then that rank's,
  // and by default its share of the host's cores. A host's processes take its GPUs in turn.
  std::shared_ptr<ProcessGroup> processes;
};

struct OpenedRanks {
  std::vector<Rank> ranks;
  std::string reason;  // Which devices were chosen and why, for the log.
};

// Raises kInvalidArgument for malformed options, and kFailedPrecondition for a device that is not
// there.
OpenedRanks OpenRanks(const RankOptions& options);

}  // namespace hopwave
