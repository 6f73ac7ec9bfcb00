// The path that every call takes to its handler and back.
#pragma once

#include <absl/functional/function_ref.h>

#include "server/calls/admission.h"
#include "server/calls/call.h"
#include "server/calls/call_counts.h"
#include "server/calls/methods.h"

namespace hopwave::server {

// Thread-safe.
class Dispatcher {
 public:
  using Handler = absl::FunctionRef<void(Call&)>;

  explicit Dispatcher(const CallLimits& limits) : admission_(limits) {}

  // Runs `prepare` once the call has a place, and `handler` in its turn. Whatever they throw
  // becomes the status. The call is counted and logged.
  grpc::Status Handle(
      Method method, grpc::ServerContext* context, Handler handler,
      absl::FunctionRef<void()> prepare = [] {});

  // Counts and logs a call that was refused before it got this far.
  void NoteRefusal(Method method, const Error& error);

  Admission& admission() { return admission_; }
  const Admission& admission() const { return admission_; }
  const CallCounts& counts() const { return counts_; }

 private:
  void Run(Method method, Call& call, Handler handler);

  Admission admission_;
  CallCounts counts_;
};

}  // namespace hopwave::server
