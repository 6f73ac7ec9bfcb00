// The memory through which a run of levels starts, and by which every rank learns how it ended.
#pragma once

#include <span>

#include "kernels/bfs/level_run.h"
#include "sharding/rank.h"

namespace hopwave {

// Rank 0 takes the runs.
class RunChannel {
 public:
  RunChannel(Rank& rank, uint32_t most_logged)
      : rank_(rank),
        reports_(*rank.device, kRunReports),
        states_(*rank.device, rank.count),
        host_state_(*rank.device, 1, Placement::kPinned),
        log_(*rank.device, rank.index == 0 ? most_logged : 0, Placement::kPinned) {
    ClearReports();
  }

  // For the next run. Its reports are zeros, and seeds go in the first.
  RunMemory memory() const { return {reports_.data(), states_.data(), log_.data()}; }

  // Every rank calls this once the run is queued. It is their one collective, and their one wait.
  const RunState& Finish() {
    if (rank_.count > 1) rank_.communicator->AllGather({{states_.data(), sizeof(RunState)}});
    rank_.device->Copy(host_state_.data(), states_.data(), sizeof(RunState));
    rank_.communicator->Wait();
    if (rank_.index == 0) ClearReports();
    return *host_state_.data();
  }

  // On rank 0, after that.
  std::span<const uint32_t> log() const { return {log_.data(), host_state_.data()->logged}; }

 private:
  void ClearReports() { rank_.device->Fill(reports_.data(), 0, reports_.bytes()); }

  Rank& rank_;
  DeviceArray<LevelReport> reports_;
  DeviceArray<RunState> states_;
  DeviceArray<RunState> host_state_;
  DeviceArray<uint32_t> log_;
};

}  // namespace hopwave
