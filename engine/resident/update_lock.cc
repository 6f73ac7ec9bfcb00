#include "engine/resident/update_lock.h"

#include <absl/cleanup/cleanup.h>

namespace hopwave {

UpdateLock::Hold UpdateLock::Acquire(Role role, Checkpoint checkpoint) {
  const uint32_t waiting = role == Role::kUpdater ? 1 : 0;
  std::unique_lock lock(mutex_);
  waiting_updaters_ += waiting;
  const absl::Cleanup stop_waiting = [&] {
    waiting_updaters_ -= waiting;
    if (waiting > 0) changed_.notify_all();
  };
  Seat* const seat = Admits(role) ? nullptr : checkpoint.seat();
  if (seat != nullptr) seat->StepAside();
  const absl::Cleanup step_back = [&] {
    if (seat != nullptr) seat->StepBack();
  };
  while (!changed_.wait_for(lock, kCheckpointInterval, [&] { return Admits(role); })) checkpoint();
  ++HoldersIn(role);
  return Hold(this, Release{role});
}

void UpdateLock::Release::operator()(UpdateLock* lock) const {
  const std::lock_guard guard(lock->mutex_);
  --lock->HoldersIn(role);
  lock->changed_.notify_all();
}

bool UpdateLock::Admits(Role role) const {
  if (updaters_ > 0) return false;
  if (role == Role::kUpdater) return short_readers_ + long_readers_ == 0;
  return waiting_updaters_ == 0 || (role == Role::kShortReader && long_readers_ > 0);
}

uint32_t& UpdateLock::HoldersIn(Role role) {
  if (role == Role::kUpdater) return updaters_;
  return role == Role::kLongReader ? long_readers_ : short_readers_;
}

}  // namespace hopwave
