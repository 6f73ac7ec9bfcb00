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

  // A Send that lets gRPC gather small messages into one write. The first is not held back, since
  // it carries the headers, and would wait for ever for them to be written.
  template <typename Stream>
  auto BufferedSender(Stream& stream) {
    return [this, &stream](const auto& message) {
      if (!stream.Write(message, buffering_)) FailAsAbandoned();
      buffering_.set_buffer_hint();
    };
  }

 private:
  // Asking gRPC polls its sockets, which costs more than a small search does. A call that is
  // shorter than this never asks.
  static constexpr std::chrono::milliseconds kPollInterval{1};

  void Check();
  void CheckNow() const;
  [[noreturn]] void FailAsAbandoned() const;

  grpc::ServerContext& context_;
  std::chrono::steady_clock::time_point next_check_ =
      std::chrono::steady_clock::now() + kPollInterval;
  grpc::WriteOptions buffering_;
};

// Runs `handler`. Whatever it throws is logged under `method`, and becomes the status.
grpc::Status Handle(std::string_view method, grpc::ServerContext* context,
                    absl::FunctionRef<void(Call&)> handler);

}  // namespace hopwave::server
