// JoinMpi() for a build without MPI.

#include "base/fail.h"
#include "sharding/process_group.h"

namespace hopwave {

std::shared_ptr<ProcessGroup> JoinMpi(std::chrono::milliseconds /*silence_limit*/) {
  Fail(ErrorCode::kFailedPrecondition,
       "this build has no MPI; install libopenmpi-dev and build again, or leave out --mpi");
}

}  // namespace hopwave
