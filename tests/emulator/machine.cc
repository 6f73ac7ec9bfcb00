#include "tests/emulator/machine.h"

#include <condition_variable>

#include "tests/emulator/fault.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/races.h"
#include "tests/emulator/sanitizers.h"

namespace hopwave::emulator {
namespace {

constinit std::mutex mutex;

// Never destroyed, like all the emulator's state: a test's static objects may outlive ours.
std::condition_variable& Sleepers() {
  static auto& sleepers = *new std::condition_variable;
  return sleepers;
}

}  // namespace

MachineLock::MachineLock() {
  HideFromTsan();
  lock_ = std::unique_lock(mutex);
}

MachineLock::~MachineLock() {
  CloseArenas();
  lock_.unlock();
  ShowToTsan();
}

void MachineLock::Sleep() {
  CloseArenas();
  Sleepers().wait_for(lock_, std::chrono::milliseconds(1));
}

void WakeSleepers() { Sleepers().notify_all(); }

void SetDeviceCount(int count) {
  const MachineLock lock;
  if (count < 0 || count > kMaxDevices) Fault("cannot emulate {} devices", count);
  settings.device_count = count;
}

void SetDeviceBytes(size_t bytes) {
  const MachineLock lock;
  if (bytes > kMaxDeviceBytes) Fault("cannot emulate a device of {} bytes", bytes);
  settings.device_bytes = bytes;
}

void SetPeerAccess(bool possible) {
  const MachineLock lock;
  settings.peer_access = possible;
}

void SetSeed(uint64_t seed) {
  const MachineLock lock;
  settings.seed = seed;
  settings.kernels_since_seeding = {};
}

void SetMeetingTimeout(std::chrono::milliseconds timeout) {
  const MachineLock lock;
  settings.meeting_timeout = timeout;
}

void FailLaunch(uint64_t nth, cudaError_t error) {
  const MachineLock lock;
  settings.failed_launch = Countdown(nth);
  settings.launch_error = error;
}

void FailAllocation(uint64_t nth, uint64_t count) {
  const MachineLock lock;
  settings.failed_allocation = Countdown(nth, count);
}

void FailCollective(uint64_t nth) {
  const MachineLock lock;
  settings.failed_collective = Countdown(nth);
}

void StallCollective(uint64_t nth) {
  const MachineLock lock;
  settings.stalled_collective = Countdown(nth);
}

void StallSetUp(uint64_t nth) {
  const MachineLock lock;
  settings.stalled_set_up = Countdown(nth);
}

bool FailurePending() {
  const MachineLock lock;
  return settings.failed_launch.pending() || settings.failed_allocation.pending() ||
         settings.failed_collective.pending() || settings.stalled_collective.pending() ||
         settings.stalled_set_up.pending();
}

void RestoreDefaults() {
  const MachineLock lock;
  settings = {};
}

Counters ReadCounters() {
  const MachineLock lock;
  return counters;
}

bool HasRaceHooks() { return kRaceHooks; }

}  // namespace hopwave::emulator
