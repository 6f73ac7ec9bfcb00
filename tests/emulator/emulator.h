// What a test can set and observe in the CUDA and NCCL emulator (docs/emulator.md). All of it is
// process-wide and thread-safe.
#pragma once

#include <driver_types.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace hopwave::emulator {

inline constexpr int kMaxDevices = 16;
inline constexpr size_t kMaxDeviceBytes = size_t{1} << 30;

// At most kMaxDevices; 8 by default. With none, cudaGetDeviceCount fails with cudaErrorNoDevice.
void SetDeviceCount(int count);

// cudaMalloc fails past this many live bytes on one device. At most kMaxDeviceBytes; 256 MiB by
// default.
void SetDeviceBytes(size_t bytes);

// Whether each device may read the others' memory once it has enabled that; true by default.
void SetPeerAccess(bool possible);

// Fixes the order in which each device runs the blocks and threads of its next launches.
void SetSeed(uint64_t seed);

// How long a rank may wait for its peers before the process ends with a report; 2 min by default.
void SetMeetingTimeout(std::chrono::milliseconds timeout);

// Each makes the nth such call from now go wrong, where 1 is the next, on any device. Later calls
// work. An nth of 0 withdraws the failure.
void FailLaunch(uint64_t nth, cudaError_t error = cudaErrorLaunchFailure);
void FailAllocation(uint64_t nth,
                    uint64_t count = 1);  // Of device or pinned memory; so many in a row.
void FailCollective(uint64_t nth);        // Sends and receives count as well.
void StallCollective(uint64_t nth);       // It is accepted, and blocks its stream until an abort.
void StallSetUp(uint64_t nth);            // A rank's communicator is made, and never joins.

// Whether one of those has yet to happen.
bool FailurePending();

// Undoes all the calls above. Memory, streams and counters stay as they are.
void RestoreDefaults();

// All but the live bytes only grow: compare two readings.
struct Counters {
  uint64_t device_allocations = 0;
  uint64_t pinned_allocations = 0;
  uint64_t live_device_bytes = 0;
  uint64_t live_pinned_bytes = 0;
  // Launches that were accepted.
  uint64_t launches = 0;
  // Calls of cudaStreamSynchronize, and calls of cudaStreamQuery that found the stream finished:
  // a polling loop counts once.
  uint64_t host_waits = 0;
  // Accepted NCCL calls, summed over the ranks.
  uint64_t all_reduces = 0;
  uint64_t all_gathers = 0;
  uint64_t sends = 0;
  uint64_t receives = 0;
  // By device, the bytes that those calls put in.
  std::array<uint64_t, kMaxDevices> input_bytes = {};
  // Loads, stores and atomics of kernels that have run, on device and pinned memory. Stays 0
  // unless HasRaceHooks().
  uint64_t global_accesses = 0;
  // Those of the busiest block of each launch that is not cooperative: what a wide GPU waits for.
  uint64_t critical_accesses = 0;
};

Counters ReadCounters();

// Whether kernels report each memory access to the emulator: true in builds with no sanitizer.
bool HasRaceHooks();

}  // namespace hopwave::emulator
