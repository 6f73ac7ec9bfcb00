// How the ranks learn what each has done in a level, and whether any has voted to pause.
#pragma once

#include <algorithm>
#include <span>

#include "sharding/rank.h"

namespace hopwave {

// A level is Open(), then kernels and merges, then Close(), which is its one wait for the device.
// A Report has a field `pause`.
template <typename Report>
class LevelReports {
 public:
  explicit LevelReports(Rank& rank)
      : rank_(rank),
        reports_(*rank.device, rank.count),
        on_host_(*rank.device, rank.count, Placement::kPinned) {}

  // Returns this rank's report, zeroed, in device memory.
  Report* Open(bool vote_to_pause) {
    Report* const own = reports_.data() + rank_.index;
    rank_.device->Fill(own, 0, sizeof(Report));
    if (vote_to_pause) rank_.device->Fill(&own->pause, 1, sizeof(own->pause));
    return own;
  }

  // Returns every rank's. The other ranks' parts of `riders` come in the same collective.
  template <typename... Riders>
  std::span<const Report> Close(Riders... riders) {
    if (rank_.count > 1) {
      rank_.communicator->AllGather({riders..., Parts{reports_.data(), sizeof(Report)}});
    }
    rank_.device->Copy(on_host_.data(), reports_.data(), reports_.bytes());
    rank_.communicator->Wait();
    return {on_host_.data(), rank_.count};
  }

 private:
  Rank& rank_;
  DeviceArray<Report> reports_;
  DeviceArray<Report> on_host_;
};

template <typename Report>
bool AnyVoted(std::span<const Report> reports) {
  return std::ranges::any_of(reports, [](const Report& report) { return report.pause != 0; });
}

}  // namespace hopwave
