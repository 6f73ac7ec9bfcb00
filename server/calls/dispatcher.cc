#include "server/calls/dispatcher.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <new>

#include "server/calls/status.h"
#include "server/process/log.h"

namespace hopwave::server {
namespace {

// For a catch block.
Error CaughtError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kResourceExhausted, "the server ran out of host memory; unload a graph"};
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, error.what()};
  } catch (...) {
    return {ErrorCode::kInternal, "an unknown exception was raised"};
  }
}

void LogFailure(LogLevel level, Method method, std::string_view peer, const grpc::Status& status) {
  const std::string cause = status.error_message();
  Log(level, "call_failed", fmt::format("{} failed: {}", method.name(), cause),
      {{"method", method.name()},
       {"peer", peer},
       {"code", NameOf(status.error_code())},
       {"cause", cause}});
}

}  // namespace

grpc::Status Dispatcher::Handle(Method method, grpc::ServerContext* context, Handler handler,
                                absl::FunctionRef<void()> prepare) {
  auto& by_status = counts_.methods[method.index()].by_status;
  bool admitted = false;
  try {
    Call call(admission_, *context);
    admitted = true;
    prepare();
    Run(method, call, handler);
    ++by_status[grpc::OK];
    if (Logs(LogLevel::kDebug)) {
      const double seconds = std::chrono::duration<double>(call.age()).count();
      Log(LogLevel::kDebug, "call_finished",
          fmt::format("{} finished in {:.6f} s", method.name(), seconds),
          {{"method", method.name()}, {"peer", context->peer()}, {"seconds", seconds}});
    }
    return grpc::Status::OK;
  } catch (...) {
    grpc::Status status = ToStatus(CaughtError());
    const grpc::StatusCode code = status.error_code();
    ++by_status[code];
    const bool our_fault = code == grpc::INTERNAL || code == grpc::UNAVAILABLE;
    const LogLevel level = our_fault ? LogLevel::kError : LogLevel::kInfo;
    // Calls are turned away in floods.
    LogFailure(admitted ? level : LogLevel::kDebug, method, context->peer(), status);
    return status;
  }
}

void Dispatcher::NoteRefusal(Method method, const Error& error) {
  const grpc::Status status = ToStatus(error);
  ++counts_.methods[method.index()].by_status[status.error_code()];
  LogFailure(LogLevel::kInfo, method, /*peer=*/"", status);
}

void Dispatcher::Run(Method method, Call& call, Handler handler) {
  const absl::Cleanup count_times = [&] {
    counts_.queued.Add(call.time_queued());
    counts_.methods[method.index()].running.Add(call.age() - call.time_queued());
  };
  if (method.overtakes() && call.TryOutOfTurn(handler)) return;
  call.AwaitTurn();
  handler(call);
}

}  // namespace hopwave::server
