// The CPU back end.
#pragma once

#include <memory>

#include "base/thread_team.h"
#include "kernels/device.h"

namespace hopwave {

// Its kernels run at once, on `team`, which must outlive it. While it works for all the ranks of
// its process, whose threads are then idle, it uses `threads_for_all` if those are more.
std::unique_ptr<Device> OpenCpuDevice(int ordinal, ThreadTeam& team, int threads_for_all = 0);

}  // namespace hopwave
