// What every handler shares: noticing that the client has given up, and turning errors into a
// status.
#pragma once

#include <absl/functional/function_ref.h>
#include <grpcpp/server_context.h>

#include <chrono>
#include <string_view>

namespace hopwave::server {

// One running call. For its handler's thread only.
class Call {
 public:
  explicit Call(grpc::ServerContext& context) : context_(context) {}

  // A Checkpoint: raises kCancelled or kDeadlineExceeded. Cheap enough to call on every level.
  auto checkpoint() {
    return [this] { Check(); };
  }

  // A Receive and a Send, which raise as the checkpoint does.
  template <typename Stream>
  auto Receiver(Stream& stream) {
    return [this, &stream](auto& message) {
      const bool received = stream.Read(&message);
      CheckNow();
      return received;
    };
  }
  template <typename Stream>
  auto Sender(Stream& stream) {
    return [this, &stream](const auto& message) {
      if (!stream.Write(message)) FailAsAbandoned();
    };
  }

 private:
  void Check();
  void CheckNow() const;
  [[noreturn]] void FailAsAbandoned() const;

  grpc::ServerContext& context_;
  std::chrono::steady_clock::time_point next_check_;
};

// Runs `handler`. Whatever it throws is logged under `method`, and becomes the status.
grpc::Status Handle(std::string_view method, grpc::ServerContext* context,
                    absl::FunctionRef<void(Call&)> handler);

}  // namespace hopwave::server
