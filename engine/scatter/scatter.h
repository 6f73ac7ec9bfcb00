// Scatters and gathers, which need no graph.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/runtime/timing.h"
#include "tensor/operations.h"

namespace hopwave {

struct TensorResult {
  Tensor out;
  std::optional<Tensor> arg;
  Timing timing;
};

// How a call's tensors come and go.
struct Transport {
  ResultRoom room;

  // At first only the index need have arrived, so that it is sorted while the rest does. This is
  // called once, before any other element is read.
  std::function<void()> await_values = [] {};
};

// A spec comes from Resolve(). Both raise kInvalidArgument for an index that is out of range. The
// index must not change meanwhile. Other tensors may, which spoils only the result.
TensorResult Compute(const std::shared_ptr<Scheduler>& scheduler, ScatterSpec spec,
                     Checkpoint checkpoint = NeverStop, const Transport& transport = {});
TensorResult Compute(const std::shared_ptr<Scheduler>& scheduler, GatherSpec spec,
                     Checkpoint checkpoint = NeverStop, const Transport& transport = {});

}  // namespace hopwave
