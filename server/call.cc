#include "server/call.h"

#include <spdlog/spdlog.h>

#include <new>

#include "base/fail.h"
#include "proto/wire.h"

namespace hopwave::server {
namespace {

grpc::StatusCode ToStatusCode(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return grpc::INVALID_ARGUMENT;
    case ErrorCode::kNotFound:
      return grpc::NOT_FOUND;
    case ErrorCode::kFailedPrecondition:
      return grpc::FAILED_PRECONDITION;
    case ErrorCode::kResourceExhausted:
      return grpc::RESOURCE_EXHAUSTED;
    case ErrorCode::kCancelled:
      return grpc::CANCELLED;
    case ErrorCode::kDeadlineExceeded:
      return grpc::DEADLINE_EXCEEDED;
    case ErrorCode::kUnavailable:
      return grpc::UNAVAILABLE;
    case ErrorCode::kUnauthenticated:
      return grpc::UNAUTHENTICATED;
    case ErrorCode::kPermissionDenied:
      return grpc::PERMISSION_DENIED;
    case ErrorCode::kInternal:
      break;
  }
  return grpc::INTERNAL;
}

grpc::Status Refuse(std::string_view method, ErrorCode code, std::string_view message) {
  // A longer status may pass the client's limit on metadata, and lose its code. A cut keeps the
  // end, where the remedy is.
  constexpr size_t kHalf = 512;
  const std::string text = wire::ToValidUtf8(
      message.size() <= 2 * kHalf ? std::string(message)
                                  : fmt::format("{}...{}", message.substr(0, kHalf),
                                                message.substr(message.size() - kHalf)));
  const bool our_fault = code == ErrorCode::kInternal || code == ErrorCode::kUnavailable;
  spdlog::log(our_fault ? spdlog::level::err : spdlog::level::info, "{} failed: {}", method, text);
  return {ToStatusCode(code), text};
}

}  // namespace

void Call::Check() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  next_check_ = now + kPollInterval;
  CheckNow();
}

void Call::CheckNow() const {
  if (context_.IsCancelled() || std::chrono::system_clock::now() >= context_.deadline()) {
    FailAsAbandoned();
  }
}

void Call::FailAsAbandoned() const {
  if (std::chrono::system_clock::now() >= context_.deadline()) {
    Fail(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
  }
  Fail(ErrorCode::kCancelled, "the call was cancelled");
}

grpc::Status Handle(std::string_view method, grpc::ServerContext* context,
                    absl::FunctionRef<void(Call&)> handler) {
  try {
    Call call(*context);
    handler(call);
    return grpc::Status::OK;
  } catch (const Error& error) {
    return Refuse(method, error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return Refuse(method, ErrorCode::kResourceExhausted,
                  "the server ran out of host memory; unload a graph");
  } catch (const std::exception& error) {
    return Refuse(method, ErrorCode::kInternal, error.what());
  } catch (...) {
    return Refuse(method, ErrorCode::kInternal, "an unknown exception was raised");
  }
}

}  // namespace hopwave::server
