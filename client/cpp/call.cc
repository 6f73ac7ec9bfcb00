#include "client/cpp/call.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "proto/credentials.h"
#include "proto/notes.h"

namespace hopwave::client {

Connection::Connection(const std::string& address, Credentials given)
    : credentials(std::move(given)),
      sharing(address),
      open_(PrepareChannel(address, credentials)),
      link_(std::make_shared<Link>(open_())) {}

std::shared_ptr<Connection::Link> Connection::link() const {
  constexpr std::chrono::milliseconds kShortestLife{250};
  const std::lock_guard lock(mutex_);
  if (link_->channel->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE &&
      std::chrono::steady_clock::now() - link_->opened > kShortestLife) {
    link_ = std::make_shared<Link>(open_());
  }
  return link_;
}

Call::Call(const Connection& connection, const CallOptions& options, Memory memory)
    : credentials_(connection.credentials),
      link_(connection.link()),
      on_stop_(options.stop, [this] { context_.TryCancel(); }) {
  if (!credentials_.token.empty()) {
    context_.AddMetadata(std::string(wire::kTokenHeader),
                         std::string(wire::kTokenPrefix) + credentials_.token);
  }
  if (memory == kShares) {
    const std::string header = sharing_.emplace(connection.sharing).header();
    if (!header.empty()) context_.AddMetadata(std::string(wire::kMemoryHeader), header);
  }
  // The clock counts nanoseconds, and would overflow on a timeout that means "for ever".
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);
  if (options.timeout) {
    context_.set_deadline(std::chrono::system_clock::now() + std::min(*options.timeout, kLongest));
  }
}

void Call::Finish(const grpc::Status& status) {
  if (status.ok() && sharing_) sharing_->NoteSuccess();
  if (status.ok()) return;
  CheckHandshake(status, credentials_);
  Check(status);
}

void Check(const grpc::Status& status) {
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::OK:
      return;
    case grpc::INVALID_ARGUMENT:
    case grpc::NOT_FOUND:
    case grpc::FAILED_PRECONDITION:
    case grpc::RESOURCE_EXHAUSTED:
    case grpc::UNAVAILABLE:
    case grpc::UNAUTHENTICATED:
    case grpc::PERMISSION_DENIED:
      throw Error(static_cast<ErrorCode>(status.error_code()), message);
    case grpc::CANCELLED:
      throw Error(ErrorCode::kCancelled, "the call was cancelled");
    case grpc::DEADLINE_EXCEEDED:
      throw Error(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
    case grpc::UNIMPLEMENTED:
      throw Error(ErrorCode::kFailedPrecondition,
                  "the server does not offer this call: it is an older Hopwave, or not Hopwave");
    default:
      throw Error(ErrorCode::kInternal, message);
  }
}

void RequireColumns(const Connection& connection, const CallOptions& options) {
  if (connection.knows_columns) return;
  connection.knows_columns = Ask(connection, &Stub::DescribeServer, {}, options).knows_columns();
  if (connection.knows_columns) return;
  throw Error(
      ErrorCode::kFailedPrecondition,
      "this server is too old for conditions, orders, patterns, costs and columns; upgrade it");
}

}  // namespace hopwave::client
