// The MPI library, as two threads share it.
//
// MPI has no time limits, and a blocking call cannot be interrupted. So only calls that return at
// once are made, one at a time, and none at all after a failure: what was under way then stops
// where it is.
#pragma once

#include <absl/functional/function_ref.h>
#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>

namespace hopwave {

// Raises kUnavailable unless `result` is success.
void CheckMpi(int result);

// Polls a request, within MpiLibrary::Use().
bool IsOver(MPI_Request& request);

// Thread-safe.
class MpiLibrary {
 public:
  // Has MPI to itself for `calls`. Raises kUnavailable after a failure, and what `calls` raises is
  // one.
  void Use(absl::FunctionRef<void()> calls);

  // The same, unless it stays busy for all of `time`.
  void TryUse(std::chrono::milliseconds time, absl::FunctionRef<void()> calls);

  // Calls start(request), and waits for that request, which moves about so many bytes.
  void Complete(size_t bytes, absl::FunctionRef<int(MPI_Request*)> start);

  // The first cause is kept.
  void NoteFailure(const std::string& cause);
  std::string failure() const;

 private:
  void UseLocked(absl::FunctionRef<void()> calls);

  std::timed_mutex turn_;
  mutable std::mutex failure_mutex_;  // Apart, since MPI may be stuck.
  std::string failure_;
};

}  // namespace hopwave
