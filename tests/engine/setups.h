// The devices, and the ways of running a level, that the engine is tested on.
#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace hopwave::testing {

// Values for --devices. Each test program has its own.
std::vector<std::string> DevicesUnderTest();

inline std::string AsTestName(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ':' || c == ','; }, '_');
  return text;
}

struct Mode {
  std::string name;
  Tuning tuning;
};

inline void PrintTo(const Mode& mode, std::ostream* out) { *out << mode.name; }

// Each direction and each merge forced in turn, and the plan left to itself.
inline std::vector<Mode> Modes() {
  return {
      {"Planned", {}},
      // Small graphs switch between all the steps, and pause after every level.
      {"Restless", {.pull_factor = 2, .small_level_edges = 50, .max_lane_bytes = 0, .turn = {}}},
      {"AllReduce", {.allreduce_only = true}},
      {"PushPackets", {.forced_step = Step::kSparsePush}},
      {"PushOverflowing", {.max_packet_capacity = 2, .forced_step = Step::kSparsePush}},
      {"PushLanes", {.max_lane_bytes = UINT64_MAX, .forced_step = Step::kDensePush}},
      {"PushSlices", {.max_lane_bytes = 0, .forced_step = Step::kDensePush}},
      {"PullGather", {.forced_step = Step::kPull}},
      {"PullSum", {.allreduce_only = true, .forced_step = Step::kPull}},
  };
}

// In these a search starts on its caller's thread. It stays there, or mostly does not.
inline Mode HostMode() { return {"Host", {.small_query_edges = UINT64_MAX}}; }
inline Mode OutgrownMode() { return {"Outgrown", {.small_query_edges = 12}}; }

inline std::vector<Mode> ModesWithHost() {
  std::vector<Mode> modes = Modes();
  modes.insert(modes.end(), {HostMode(), OutgrownMode()});
  return modes;
}

// Four threads, so that CPU ranks have crews, and small grids, so that a block has several tiles.
inline Engine OpenEngine(const std::string& devices, const Tuning& tuning = {}) {
  return Engine(OpenRanks({.devices = devices, .threads = 4, .max_blocks = 2}).ranks, tuning);
}

}  // namespace hopwave::testing
