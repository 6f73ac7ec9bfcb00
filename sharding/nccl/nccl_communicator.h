// Collectives through NCCL, queued on the device's own stream.
//
// Its communicators are non-blocking, since only those may be aborted whatever they are doing. A
// call then returns before its kernel is on the stream, and so each is followed until it is.
#pragma once

#include <nccl.h>

#include <chrono>
#include <span>

#include "kernels/cuda/cuda_device.h"
#include "sharding/rank.h"

namespace hopwave {

// Raises kUnavailable, naming `what`, unless `result` is success.
void CheckNccl(ncclResult_t result, const char* what);

// Gives each of this process's `ranks`, whose devices are CudaDevices, its communicator in the
// group that `id` names. Raises kUnavailable if not all the group's ranks have joined within
// `limit`.
void ConnectNccl(std::span<Rank> ranks, const ncclUniqueId& id, std::chrono::milliseconds limit);

}  // namespace hopwave
