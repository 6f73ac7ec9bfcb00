// Applying changes to a topology, at the cost of the changes.
#pragma once

#include <memory>
#include <span>

#include "base/checkpoint.h"
#include "engine/resident/topology.h"
#include "storage/change.h"

namespace hopwave {

// As if one after the other, though each row is written once. Raises kInvalidArgument if they are
// not changes to this topology, or it has no room for their vertices or texts.
std::shared_ptr<const Topology> Revised(const std::shared_ptr<const Topology>& before,
                                        std::span<const Change> changes, Checkpoint checkpoint);

}  // namespace hopwave
