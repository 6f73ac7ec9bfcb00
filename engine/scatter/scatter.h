// Scatters and gathers, which need no graph.
#pragma once

#include <optional>

#include "engine/runtime/timing.h"
#include "tensor/operations.h"

namespace hopwave {

struct TensorResult {
  Tensor out;
  std::optional<Tensor> arg;
  Timing timing;
};

// A spec comes from Resolve(). Both raise kInvalidArgument for an index that is out of range.
TensorResult Compute(Scheduler& scheduler, ScatterSpec spec, Checkpoint checkpoint = NeverStop);
TensorResult Compute(Scheduler& scheduler, GatherSpec spec, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
