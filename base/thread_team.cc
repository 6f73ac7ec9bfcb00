#include "base/thread_team.h"

#include <sched.h>

#include <system_error>

#include "base/cgroup.h"
#include "base/fail.h"

namespace hopwave {

int AvailableCores() {
  static const uint64_t quota = ReadCgroupLimits().cores;
  cpu_set_t cores;
  const bool fit = sched_getaffinity(0, sizeof(cores), &cores) == 0;
  return static_cast<int>(std::min<uint64_t>(fit ? CPU_COUNT(&cores) : CPU_SETSIZE, quota));
}

ThreadTeam::ThreadTeam(int size) : size_(size), barrier_(size) {
  try {
    for (int member = 1; member < size; ++member) {
      threads_.emplace_back([this, member] { Serve(member); });
    }
  } catch (const std::system_error& error) {
    barrier_.Break();
    Fail(ErrorCode::kResourceExhausted, "cannot start {} threads: {}", size, error.what());
  }
}

ThreadTeam::~ThreadTeam() { barrier_.Break(); }

void ThreadTeam::Run(absl::FunctionRef<void(int)> work) {
  work_ = &work;
  Meet();
  work(0);
  Meet();
}

void ThreadTeam::Serve(int member) {
  while (barrier_.Meet()) {
    (*work_)(member);
    Meet();
  }
}

}  // namespace hopwave
