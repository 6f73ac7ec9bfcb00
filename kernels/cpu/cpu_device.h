// The CPU back end.
#pragma once

#include <memory>

#include "base/thread_team.h"
#include "kernels/device.h"

namespace hopwave {

// Its kernels run at once, on `team`, which must outlive it.
std::unique_ptr<Device> OpenCpuDevice(int ordinal, ThreadTeam& team);

}  // namespace hopwave
