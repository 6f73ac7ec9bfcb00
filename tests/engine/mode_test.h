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

// One rank and three run in every mode, and other devices in every fifth, each from another start.
// It is the whole product for devices that were chosen by name, and under HOPWAVE_TEST_LONG.
inline auto SampleOfSetups(const std::vector<Mode>& modes) {
  constexpr size_t kStride = 5;
  std::set<std::string> in_every_mode = {"cpu", "cpu:3", "cuda:0", "cuda:5,1,3"};
  for (const std::string& devices : ChosenDevices("")) in_every_mode.insert(devices);
  const bool whole = std::getenv("HOPWAVE_TEST_LONG") != nullptr;
  std::vector<DevicesAndMode> setups;
  size_t others = 0;
  for (const std::string& devices : DevicesUnderTest()) {
    const size_t stride = whole || in_every_mode.contains(devices) ? 1 : kStride;
    const size_t first = stride == 1 ? 0 : others++ % std::min(stride, modes.size());
    for (size_t i = first; i < modes.size(); i += stride) setups.emplace_back(devices, modes[i]);
  }
  return ::testing::ValuesIn(setups);
}

inline std::string NameOfSetup(const ::testing::TestParamInfo<DevicesAndMode>& test) {
  return AsTestName(std::get<std::string>(test.param) + "_" + std::get<Mode>(test.param).name);
}

}  // namespace hopwave::testing
