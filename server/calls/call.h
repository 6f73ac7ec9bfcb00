// What every handler shares: its place in the queue, and noticing that the call is to end.
#pragma once

#include <absl/functional/function_ref.h>
#include <grpcpp/server_context.h>

#include <chrono>
#include <functional>

#include "server/calls/admission.h"
#include "server/calls/bulk.h"
#include "server/calls/message_memory.h"

namespace hopwave::server {

// One admitted call. For its handler's thread only.
class Call {
 public:
  // Raises if it is not admitted.
  Call(Admission& admission, grpc::ServerContext& context)
      : context_(context), place_(admission, context) {}

  // If the call has to wait, first gives `handler` a moment to do without its turn, so that long
  // calls do not hold up short ones. Returns whether that was enough. See Method::overtakes.
  bool TryOutOfTurn(absl::FunctionRef<void(Call&)> handler);

  // Raises as the checkpoint does.
  void AwaitTurn();

  std::chrono::nanoseconds age() const { return Clock::now() - start_; }
  std::chrono::nanoseconds time_queued() const { return time_queued_; }

  // It raises kCancelled, kDeadlineExceeded or the cause of an eviction. Cheap enough to
  // call on every level.
  Checkpoint checkpoint() { return {check_, &place_}; }

  const grpc::ServerContext& context() const { return context_; }

  // Lets gRPC gather small messages into one write. The first is not held back, since it carries
  // the headers, and would wait for ever for them to be written.
  void BufferReplies() { buffers_ = true; }

  // Offers each later request that is only bulk data to `take`. If it returns true, the Receive
  // gives an empty message for it.
  void OfferBulkTo(std::function<bool(const Bulk&)> take) { take_bulk_ = std::move(take); }

  // A Receive and a Send, which raise as the checkpoint does. The second ends with FinishReplies().
  template <typename Stream>
  auto Receiver(Stream& stream) {
    return [this, &stream](auto& message) {
      grpc::ByteBuffer bytes;
      const bool received = place_.AwaitClient([&] { return stream.Read(&bytes); });
      CheckNow();
      if (received) Take(bytes, message);
      return received;
    };
  }
  template <typename Stream>
  auto Sender(Stream& stream) {
    write_ = [&stream](const grpc::ByteBuffer& bytes, grpc::WriteOptions options) {
      return stream.Write(bytes, options);
    };
    return [this](google::protobuf::Message& message) {
      Reply(message);
      message.Clear();
    };
  }

  // Sends a message with only more data for the tensor in that field.
  void ReplyWithBulk(int field, std::span<const std::byte> data);

  void FinishReplies();

 private:
  using Clock = Admission::Clock;

  // Asking gRPC polls its sockets, which costs more than a small search does. A call that is
  // shorter than this never asks.
  static constexpr std::chrono::milliseconds kPollInterval{1};

  // A few times what a search on a host thread may take.
  static constexpr std::chrono::milliseconds kTimeOutOfTurn{5};

  // A reply of up to this many bytes waits for the next, since the last can leave with the status.
  static constexpr size_t kMostHeldBack = size_t{64} << 10;

  void Take(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
  void Reply(const google::protobuf::Message& reply);
  void Post(grpc::ByteBuffer bytes);
  void Write(const grpc::ByteBuffer& bytes);
  void Check();
  void CheckNow() const;
  [[noreturn]] void FailAsAbandoned() const;

  grpc::ServerContext& context_;
  Admission::Place place_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_check_ = start_ + kPollInterval;
  std::chrono::nanoseconds time_queued_{};
  bool buffers_ = false;
  grpc::WriteOptions buffering_;
  const std::function<void()> check_ = [this] { Check(); };
  std::function<bool(const Bulk&)> take_bulk_;
  std::function<bool(const grpc::ByteBuffer&, grpc::WriteOptions)> write_;
  grpc::ByteBuffer held_back_;
  MessageMemory requests_;
  MessageMemory replies_;
};

}  // namespace hopwave::server
