#include "base/cgroup.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

namespace hopwave::testing {
namespace {

using Limits = std::pair<uint64_t, uint64_t>;

Limits LimitsWith(const std::map<std::string, std::string>& files) {
  std::string root = ::testing::TempDir() + "hopwave-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = std::filesystem::path(root) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  const CgroupLimits limits = ReadCgroupLimits(root);
  std::filesystem::remove_all(root);
  return {limits.memory_bytes, limits.cores};
}

TEST(Cgroups, TheLowestLimitUpTheTreeHoldsInVersion2) {
  EXPECT_EQ(LimitsWith({{"proc/self/cgroup", "0::/pod/app"},
                        {"proc/self/mountinfo", "1 0 0:1 / /cg rw shared:4 - cgroup2 cgroup2 rw"},
                        {"cg/pod/memory.max", "5000"},
                        {"cg/pod/cpu.max", "max 100000"},
                        {"cg/pod/app/memory.max", "max"},
                        {"cg/pod/app/cpu.max", "250000 100000"},
                        {"cg/pod/other/memory.max", "10"}}),
            Limits(5000, 3));
}

TEST(Cgroups, AContainerOfVersion1HasItsOwnGroupAtTheMountPoint) {
  EXPECT_EQ(
      LimitsWith({{"proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/x\n3:cpu,cpuacct:/docker/x/y"},
                  {"proc/self/mountinfo",
                   "1 0 0:1 /docker/x /m rw - cgroup cgroup rw,memory\n"
                   "2 0 0:2 /docker/x /c rw - cgroup cgroup rw,cpu,cpuacct"},
                  {"m/memory.limit_in_bytes", "7000"},
                  {"c/cpu.cfs_quota_us", "-1"},
                  {"c/cpu.cfs_period_us", "100000"},
                  {"c/y/cpu.cfs_quota_us", "50000"},
                  {"c/y/cpu.cfs_period_us", "100000"}}),
      Limits(7000, 1));
}

TEST(Cgroups, WithoutThemThereIsNoLimit) {
  EXPECT_EQ(LimitsWith({}), Limits(UINT64_MAX, UINT64_MAX));
}

}  // namespace
}  // namespace hopwave::testing
