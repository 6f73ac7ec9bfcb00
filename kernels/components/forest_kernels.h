// The passes that find components. Each spreads a step of forest.h over a device.
#pragma once

#include "kernels/components/forest.h"
#include "kernels/kernels.h"

namespace hopwave {

class ForestKernels {
 public:
  static std::unique_ptr<ForestKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<ForestKernels> Load(const gpu::LaunchTarget& target);
  virtual ~ForestKernels() = default;

  // Over the rank's rows.
  virtual void Isolate(const ForestView& forest) = 0;
  virtual void JoinSecondArcs(const ForestView& forest) = 0;
  virtual void JoinArcsOutside(const ForestView& forest, Vertex giant) = 0;

  // Over every vertex. `report` is in device memory.
  virtual void Plant(const ForestView& forest) = 0;
  virtual void Rejoin(const ForestView& forest, const Vertex* own_parents,
                      ForestReport* report) = 0;
  virtual void FlattenAndSample(const ForestView& forest, ForestReport* report) = 0;
};

}  // namespace hopwave
