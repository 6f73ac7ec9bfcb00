#include "base/cgroup.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "base/bits.h"

namespace hopwave {
namespace {

using Folder = std::filesystem::path;

bool Lists(const std::string& names, const std::string& name) {
  return ("," + names + ",").find("," + name + ",") != std::string::npos;
}

// The lines of /proc/self/cgroup are "ID:CONTROLLERS:PATH", with no controllers under version 2.
Folder OwnGroup(const Folder& root, const std::string& controller) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (Lists(controllers, controller)) return path;
  }
  return "/";
}

// Those of this process's group and of the groups above it, wherever they are mounted.
std::vector<Folder> FoldersOf(const Folder& root, const std::string& controller) {
  std::vector<Folder> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream fields(line);
    std::string skipped;
    std::string top;  // The group at the mount point, which in a container is seldom "/".
    std::string mount_point;
    std::string type;
    std::string options;
    fields >> skipped >> skipped >> skipped >> top >> mount_point;
    while (fields && skipped != "-") fields >> skipped;
    fields >> type >> skipped >> options;
    if (type != "cgroup2" && !(type == "cgroup" && Lists(options, controller))) continue;

    folders.push_back(root / Folder(mount_point).relative_path());
    const Folder own = OwnGroup(root, type == "cgroup" ? controller : "");
    for (const Folder& step : own.lexically_relative(top)) {
      if (step == "..") break;
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

// 0 for a file that is absent, and for "max" or -1.
uint64_t NumberIn(const Folder& file, int index = 0) {
  std::ifstream words(file);
  int64_t number = 0;
  for (int i = 0; i <= index; ++i) words >> number;
  return std::max<int64_t>(number, 0);
}

}  // namespace

CgroupLimits ReadCgroupLimits(const Folder& root) {
  CgroupLimits limits;
  const auto lower = [](uint64_t& limit, uint64_t amount, uint64_t unit = 1) {
    if (amount > 0 && unit > 0) limit = std::min<uint64_t>(limit, CeilDiv(amount, unit));
  };
  for (const Folder& group : FoldersOf(root, "memory")) {
    lower(limits.memory_bytes, NumberIn(group / "memory.max"));
    lower(limits.memory_bytes, NumberIn(group / "memory.limit_in_bytes"));
  }
  for (const Folder& group : FoldersOf(root, "cpu")) {
    lower(limits.cores, NumberIn(group / "cpu.max"), NumberIn(group / "cpu.max", 1));
    lower(limits.cores, NumberIn(group / "cpu.cfs_quota_us"),
          NumberIn(group / "cpu.cfs_period_us"));
  }
  return limits;
}

}  // namespace hopwave
