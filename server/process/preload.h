// The graphs that --preload's manifest names. docs/operation.md has its format.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "hopwave/v1/loading.pb.h"
#include "server/access/data_dir.h"

namespace hopwave::server {

// The header that a client would send to load each graph. Raises kInvalidArgument.
std::vector<v1::LoadHeader> ReadManifest(const std::string& path);

// Loads those whose names the state directory did not hold. Raises kFailedPrecondition unless
// each is then served or staged.
void Preload(std::span<const v1::LoadHeader> manifest, std::span<const Restored> restored,
             const DataDir* data_dir, Engine& engine);

}  // namespace hopwave::server
