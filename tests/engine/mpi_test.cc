// One process of the tests that run under mpirun: these, and then communicator_test.cc.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/engine/setups.h"

namespace hopwave::testing {
namespace {

const std::shared_ptr<ProcessGroup>& World() {
  static const auto world = JoinMpi(std::chrono::seconds(3));
  return world;
}

std::vector<std::byte> BytesOfRank(uint32_t rank, size_t size) {
  std::vector<std::byte> bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::byte>(Mix(i << 8 | rank));
  return bytes;
}

TEST(ProcessGroup, BytesOfAnyNumberGoToAllComeBackAndAreOred) {
  ProcessGroup& group = *World();
  const auto [index, count, index_on_host, count_on_host] = group.membership();
  ASSERT_GT(count, 1);
  EXPECT_EQ(count_on_host, std::stoul(std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE")));
  EXPECT_EQ(index_on_host, std::stoul(std::getenv("OMPI_COMM_WORLD_LOCAL_RANK")));
  for (const size_t size : {0, 1, 1 << 20, (2 << 20) + 5}) {
    std::vector<std::byte> bytes = BytesOfRank(index, size);
    group.BroadcastFromFirst(bytes);
    EXPECT_TRUE(bytes == BytesOfRank(0, size));

    std::vector<std::byte> ored = bytes;
    if (index != 0) group.Send(0, BytesOfRank(index, size));
    for (uint32_t from = 1; index == 0 && from < count; ++from) {
      group.Receive(from, bytes);
      EXPECT_TRUE(bytes == BytesOfRank(from, size));
      std::ranges::transform(ored, bytes, ored.begin(), std::bit_or());
    }

    bytes = BytesOfRank(index, size);
    group.OrIntoFirst(bytes);
    EXPECT_TRUE(index != 0 || bytes == ored);
  }
}

}  // namespace

std::vector<std::string> DevicesUnderTest() { return {"mpi"}; }

std::vector<Rank> RanksUnderTest(const std::string& /*devices*/) {
  return OpenRanks({.devices = "cpu", .processes = World()}).ranks;
}

}  // namespace hopwave::testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  std::fflush(stdout);
  std::_Exit(status);  // The last test has left the group failed.
}
