#include "sharding/mpi/mpi_library.h"

#include <array>

#include "base/fail.h"
#include "base/polling.h"

namespace hopwave {
namespace {

using std::chrono::nanoseconds;

// MPI moves bytes only while it is polled. A wait is therefore eager for as long as its message
// could take on a slow network. After that the peer must be busy, or the server idle.
constexpr nanoseconds kEagerPerMessage = std::chrono::microseconds(500);
constexpr nanoseconds kEagerPerByte{8};

// A larger message takes many polls of both ends, however late its peer comes, so its naps stay
// short.
constexpr size_t kBytesPerPoll = size_t{32} << 10;

}  // namespace

void CheckMpi(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  Fail(ErrorCode::kUnavailable, "MPI has failed: {}", text.data());
}

bool IsOver(MPI_Request& request) {
  int over = 0;
  CheckMpi(MPI_Test(&request, &over, MPI_STATUS_IGNORE));
  return over != 0;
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
  const auto is_over = [&] {
    bool over = false;
    Use([&] { over = IsOver(request); });
    return over;
  };
  PollUntil(is_over, kEagerPerMessage + static_cast<int64_t>(bytes) * kEagerPerByte,
            bytes > kBytesPerPoll ? kShortestNap : kLongestNap);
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
