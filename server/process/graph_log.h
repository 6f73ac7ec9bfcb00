// What the log says of graphs.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "engine/catalog/versions.h"
#include "engine/resident/graph.h"

namespace hopwave::server {

void LogLoad(const Graph& graph, Stage stage, std::chrono::duration<double> time);
void LogBatch(const BatchResult& batch);
void LogCompaction(const Graph& graph);  // Of the last, or of its failure.
void LogRestored(const Restored& found);

// `event` is a verb such as "unloaded", and `name` is that of a graph that was loaded.
void LogVersion(std::string_view event, std::string_view name, uint64_t version);

}  // namespace hopwave::server
