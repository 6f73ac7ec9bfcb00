// Shared memory, as one call sees it.
#pragma once

#include <absl/functional/function_ref.h>
#include <grpcpp/server_context.h>

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "hopwave/v1/memory.pb.h"
#include "server/memory/sessions.h"

namespace hopwave::server {

// The client can change a region at any moment. So nothing that is read from one may serve as an
// index, or be read twice on the understanding that it stays the same. For one thread.
class CallMemory {
 public:
  // With no `sessions`, all memory is ordinary.
  CallMemory(Sessions* sessions, const grpc::ServerContext& context);
  CallMemory(const CallMemory&) = delete;

  // A range of an offer, in place until EndReading(). Raises if it is none, or is not so aligned.
  std::span<const std::byte> Read(const v1::SharedBytes& range, size_t alignment,
                                  std::string_view field);
  void EndReading() { offers_.clear(); }

  // Instead shows it to `take` a piece at a time, and holds no more of it in memory than that.
  void ReadOnce(const v1::SharedBytes& range, size_t alignment, std::string_view field,
                absl::FunctionRef<void(std::span<const std::byte>)> take) const;

  // Uninitialised, and out of any client's reach. Raises kResourceExhausted.
  Array<std::byte> NewInput(size_t bytes) const;

  // An uninitialised array in a region. It is empty if the result is to be sent instead.
  Array<std::byte> NewResult(size_t bytes) const;

  // The same, for the engine. Empty unless a result of `most_bytes` would be in a region.
  ResultRoom regions(uint64_t most_bytes) const;

  // Or else ordinary memory. This must outlive it.
  ResultRoom room() const;

  // Whether `result` lies in a region.
  static bool Holds(const Array<std::byte>& result);

  // Hands such an array to the client, who may change it from then on. If that fails, it returns
  // false and the array is as it was.
  bool Lend(const Array<std::byte>& result, v1::SharedBytes& range) const;

 private:
  std::shared_ptr<Session::Offer> Holding(const v1::SharedBytes& range, size_t alignment,
                                          std::string_view field) const;

  Sessions* sessions_;
  std::shared_ptr<Session> session_;
  uint64_t number_ = 0;
  uint64_t least_bytes_ = 0;
  std::vector<std::unique_ptr<Lease>> offers_;
};

}  // namespace hopwave::server
