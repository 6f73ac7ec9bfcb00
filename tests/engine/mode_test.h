// The fixture of tests that run on several choices of devices, in several modes.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"

namespace hopwave::testing {

using DevicesAndMode = std::tuple<std::string, Mode>;

class ModeTest : public ::testing::TestWithParam<DevicesAndMode> {
 protected:
  static const std::string& devices() { return std::get<std::string>(GetParam()); }
  static const Mode& mode() { return std::get<Mode>(GetParam()); }
  static const Tuning& tuning() { return mode().tuning; }

  static bool all_on_devices() { return tuning().small_query_edges == 0; }
  static bool all_on_host() { return tuning().small_query_edges == UINT64_MAX; }

  // It differs from one setup to the next, so that the suite as a whole sees many graphs.
  static uint64_t FirstSeed() {
    uint64_t seed = 0;
    for (const char letter : devices() + mode().name) seed = (seed * 31 + letter) % 1'000'003;
    return seed;
  }

  Loaded Load(TestGraph graph) { return {engine, std::move(graph)}; }

  Engine engine = OpenEngine(devices(), tuning());
};

// To save time, the other choices of devices get one mode each.
inline auto OneAndThreeRanksInEvery(const std::vector<Mode>& modes) {
  const std::set<std::string> in_every_mode = {"cpu",         "cpu:3",      "cuda:0",
                                               "cuda:0+wide", "cuda:5,1,3", "cuda:0,0,0"};
  std::vector<DevicesAndMode> setups;
  size_t others = 0;
  for (const std::string& devices : DevicesUnderTest()) {
    if (in_every_mode.contains(devices)) {
      for (const Mode& mode : modes) setups.emplace_back(devices, mode);
    } else {
      setups.emplace_back(devices, modes[others++ % modes.size()]);
    }
  }
  return ::testing::ValuesIn(setups);
}

inline std::string NameOfSetup(const ::testing::TestParamInfo<DevicesAndMode>& test) {
  return AsTestName(std::get<std::string>(test.param) + "_" + std::get<Mode>(test.param).name);
}

}  // namespace hopwave::testing
