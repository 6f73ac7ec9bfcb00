// The limits of the container that this process runs in.
#pragma once

#include <cstdint>
#include <filesystem>

namespace hopwave {

// Each is UINT64_MAX where there is none.
struct CgroupLimits {
  uint64_t memory_bytes = UINT64_MAX;
  uint64_t cores = UINT64_MAX;  // The quota of CPU time, rounded up.
};

// The lowest from this process's cgroup up to the top, under version 1 or 2. /proc and the mounts
// that it lists are looked for under `root`.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root = "/");

}  // namespace hopwave
