#include "server/calls/call.h"

#include <absl/cleanup/cleanup.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <exception>

#include "base/fail.h"
#include "base/stopwatch.h"

namespace hopwave::server {
namespace {

struct NeedsItsTurn : std::exception {};

}  // namespace

bool Call::TryOutOfTurn(absl::FunctionRef<void(Call&)> handler) {
  if (place_.has_turn()) return false;
  try {
    handler(*this);
    return true;
  } catch (const NeedsItsTurn&) {
    return false;
  }
}

void Call::AwaitTurn() {
  if (place_.has_turn()) return;
  const Stopwatch watch;
  const absl::Cleanup note_time = [&] { time_queued_ = watch.elapsed(); };
  place_.AwaitTurn([this] { CheckNow(); });
}

void Call::Take(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  if (const auto bulk = take_bulk_ ? Bulk::In(bytes) : std::nullopt) {
    requests_.Cover(bytes.Length());
    if (take_bulk_(*bulk)) return request.Clear();
  }
  requests_.Parse(bytes, request);
}

void Call::Reply(const google::protobuf::Message& reply) {
  replies_.Cover(reply);
  grpc::ByteBuffer bytes;
  bool owned = false;
  if (!grpc::SerializationTraits<google::protobuf::Message>::Serialize(reply, &bytes, &owned)
           .ok()) {
    Fail(ErrorCode::kInternal, "a reply could not be serialised");
  }
  Post(bytes);
}

void Call::ReplyWithBulk(int field, std::span<const std::byte> data) {
  replies_.Cover(data.size());
  Post(Bulk::Message(field, data));
}

void Call::Post(grpc::ByteBuffer bytes) {
  if (held_back_.Valid()) Write(held_back_);
  held_back_.Clear();
  bytes.Length() <= kMostHeldBack ? held_back_.Swap(&bytes) : Write(bytes);
}

void Call::Write(const grpc::ByteBuffer& bytes) {
  if (!place_.AwaitClient([&] { return write_(bytes, buffering_); })) FailAsAbandoned();
  if (buffers_) buffering_.set_buffer_hint();
}

void Call::FinishReplies() {
  if (held_back_.Valid()) write_(held_back_, grpc::WriteOptions().set_last_message());
}

void Call::Check() {
  const auto now = Clock::now();
  if (now < next_check_) return;
  next_check_ = now + kPollInterval;
  CheckNow();
  if (!place_.has_turn() && now > start_ + kTimeOutOfTurn) throw NeedsItsTurn();
}

void Call::CheckNow() const {
  place_.CheckNotEvicted();
  if (context_.IsCancelled() || std::chrono::system_clock::now() >= context_.deadline()) {
    FailAsAbandoned();
  }
}

void Call::FailAsAbandoned() const {
  place_.CheckNotEvicted();
  if (std::chrono::system_clock::now() >= context_.deadline()) {
    Fail(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
  }
  Fail(ErrorCode::kCancelled, "the call was cancelled");
}

}  // namespace hopwave::server
