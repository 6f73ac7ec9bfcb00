// How a set of kernels comes to a device, which knows none of them by name.
//
// A set is an abstract class with a static Load() for each back end, which that back end's own file
// defines. Device::kernels() calls it once. A set for GPUs alone has no Load() for CPUs.
#pragma once

#include <memory>

namespace hopwave {

class ThreadTeam;

namespace cpu {

struct Threads {
  ThreadTeam& team;
  int for_all;  // How many a rank may use while it works for all the ranks of its process.
};

}  // namespace cpu

namespace gpu {

struct LaunchTarget;

}  // namespace gpu

}  // namespace hopwave
