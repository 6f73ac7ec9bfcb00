// Has the other processes of a server hold their share of the edges that it is reading.
#pragma once

#include <memory>

#include "engine/runtime/scheduler.h"
#include "graph/chunks.h"

namespace hopwave {

// Null if the ranks are all in this process. Its chunks may outlast it.
std::unique_ptr<ChunkStore> OpenChunkStore(const std::shared_ptr<Scheduler>& scheduler);

}  // namespace hopwave
