// Keeping updates of a matrix apart from work that reads it in several jobs.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

#include "base/checkpoint.h"

namespace hopwave {

// A waiting update holds new readers back, so that it cannot starve. But while it has a long reader
// to wait for anyway, short ones still pass. Thread-safe.
class UpdateLock {
 public:
  enum class Role { kShortReader, kLongReader, kUpdater };

  struct Release {
    Role role;
    void operator()(UpdateLock* lock) const;
  };
  using Hold = std::unique_ptr<UpdateLock, Release>;

  // While it waits, it calls `checkpoint` and leaves the caller's seat to others.
  [[nodiscard]] Hold Acquire(Role role, Checkpoint checkpoint);

 private:
  bool Admits(Role role) const;
  uint32_t& HoldersIn(Role role);

  std::mutex mutex_;
  std::condition_variable changed_;
  uint32_t short_readers_ = 0;
  uint32_t long_readers_ = 0;
  uint32_t updaters_ = 0;
  uint32_t waiting_updaters_ = 0;
};

}  // namespace hopwave
