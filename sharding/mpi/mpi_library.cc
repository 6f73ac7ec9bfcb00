#include "sharding/mpi/mpi_library.h"

#include <algorithm>
#include <array>
#include <thread>

#include "base/fail.h"
#include "base/stopwatch.h"

namespace hopwave {
namespace {

using std::chrono::nanoseconds;

// MPI moves bytes only while it is polled. A wait therefore spins for as long as its message could
// take on a slow network. After that the peer must be busy, or the server idle, and it takes naps.
constexpr nanoseconds kSpinPerMessage = std::chrono::microseconds(500);
constexpr nanoseconds kSpinPerByte{8};
constexpr nanoseconds kLongestNap = std::chrono::milliseconds(1);
constexpr int kWaitPerNap = 8;

}  // namespace

void CheckMpi(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  Fail(ErrorCode::kUnavailable, "MPI has failed: {}", text.data());
}

void MpiLibrary::Use(absl::FunctionRef<void()> calls) {
  const std::lock_guard turn(turn_);
  UseLocked(calls);
}

void MpiLibrary::TryUse(std::chrono::milliseconds time, absl::FunctionRef<void()> calls) {
  if (const std::unique_lock turn(turn_, time); turn) UseLocked(calls);
}

void MpiLibrary::UseLocked(absl::FunctionRef<void()> calls) {
  if (const std::string cause = failure(); !cause.empty()) {
    throw Error(ErrorCode::kUnavailable, cause);
  }
  try {
    calls();
  } catch (const Error& error) {
    NoteFailure(error.what());
    throw;
  }
}

void MpiLibrary::Complete(size_t bytes, absl::FunctionRef<int(MPI_Request*)> start) {
  MPI_Request request = MPI_REQUEST_NULL;
  Use([&] { CheckMpi(start(&request)); });
  const nanoseconds spin = kSpinPerMessage + static_cast<int64_t>(bytes) * kSpinPerByte;
  for (const Stopwatch watch;;) {
    int done = 0;
    Use([&] { CheckMpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE)); });
    if (done != 0) return;
    if (const nanoseconds waited = watch.elapsed(); waited < spin) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min(waited / kWaitPerNap, kLongestNap));
    }
  }
}

void MpiLibrary::NoteFailure(const std::string& cause) {
  const std::lock_guard lock(failure_mutex_);
  if (failure_.empty()) failure_ = cause;
}

std::string MpiLibrary::failure() const {
  const std::lock_guard lock(failure_mutex_);
  return failure_;
}

}  // namespace hopwave
