// The devices, and the ways of running a level, that the engine is tested on.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"

namespace hopwave::testing {

// Values for --devices, or one such as "3xcpu" for that many processes with that value. Each test
// program has its own.
std::vector<std::string> DevicesUnderTest();

// Those in $HOPWAVE_TEST_DEVICES, or else these.
std::vector<std::string> ChosenDevices(const char* by_default);

// A value may end in this, for the grids that a server launches. Any other has grids of two blocks.
inline constexpr std::string_view kWideGrids = "+wide";

inline std::string WithWideGrids(const std::string& devices) {
  return devices.ends_with(kWideGrids) ? devices : devices + std::string(kWideGrids);
}

// 0 for a plain value.
inline uint32_t ProcessesIn(const std::string& devices) {
  return std::strtoul(devices.c_str(), nullptr, 10);
}

inline std::vector<std::string> DevicesInOneProcess() {
  std::vector<std::string> all = DevicesUnderTest();
  std::erase_if(all, [](const std::string& devices) { return ProcessesIn(devices) > 0; });
  return all;
}

// Those of this process.
std::vector<Rank> RanksUnderTest(const std::string& devices);

inline std::string AsTestName(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ':' || c == ',' || c == '+'; }, '_');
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
      // Small graphs switch between all the steps, change hands often, and pause after every level.
      // Pairs outgrow their launch after three.
      {"Restless",
       {.pull_factor = 2,
        .small_level_edges = 50,
        .max_lane_bytes = 0,
        .turn = {},
        .pair_edges = 3000}},
      // Rank 0 soon has no more room to run levels for the others.
      {"Cramped", {.small_level_edges = 30, .max_run_vertices = 40, .pair_edges = 0}},
      {"AllReduce", {.allreduce_only = true}},
      {"PushPackets", {.max_run_vertices = 0, .forced_step = Step::kSparsePush}},
      {"PushOverflowing",
       {.max_run_vertices = 0, .max_packet_capacity = 2, .forced_step = Step::kSparsePush}},
      {"PushLanes",
       {.max_run_vertices = 0, .max_lane_bytes = UINT64_MAX, .forced_step = Step::kDensePush}},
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

// `rows` has one for each vertex, in public order. Returns the version that has them.
inline std::shared_ptr<const Graph> PutFeatures(Engine& engine, const Graph& graph,
                                                const std::string& name, const TensorView& rows,
                                                Checkpoint checkpoint = NeverStop,
                                                Lifetime lifetime = Lifetime::kDurable) {
  return engine
      .PutRows(graph, name, graph.topology().vertices(), rows, /*replace=*/true, lifetime,
               checkpoint)
      .graph;
}

inline Engine OpenEngine(const std::string& devices, const Tuning& tuning = {}) {
  return Engine(RanksUnderTest(devices), tuning);
}

}  // namespace hopwave::testing
