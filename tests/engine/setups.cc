#include "tests/engine/setups.h"

#include <iterator>
#include <sstream>

#include "tests/engine/thread_processes.h"

namespace hopwave::testing {

std::vector<std::string> ChosenDevices(const char* by_default) {
  const char* const chosen = std::getenv("HOPWAVE_TEST_DEVICES");
  std::istringstream specs(chosen != nullptr ? chosen : by_default);
  return {std::istream_iterator<std::string>(specs), {}};
}

// Four threads, so that CPU ranks have teams, and small grids, so that a block has several tiles.
std::vector<Rank> RanksUnderTest(const std::string& devices) {
  if (devices.ends_with(kWideGrids)) {
    return OpenRanks({.devices = devices.substr(0, devices.find(kWideGrids)), .threads = 4}).ranks;
  }
  const uint32_t processes = ProcessesIn(devices);
  if (processes == 0) return OpenRanks({.devices = devices, .threads = 4, .max_blocks = 2}).ranks;
  return OpenFollowedRank(
      {.devices = devices.substr(devices.find('x') + 1), .threads = 1, .max_blocks = 2}, processes);
}

}  // namespace hopwave::testing
