#include "server/process/graph_log.h"

#include <fmt/format.h>

#include "base/text.h"
#include "engine/resident/topology.h"
#include "server/process/log.h"

namespace hopwave::server {

void LogLoad(const Graph& graph, Stage stage, std::chrono::duration<double> time) {
  const std::string_view event = stage == Stage::kStaged ? "staged" : "loaded";
  const GraphInfo& info = graph.info();
  Log(LogLevel::kInfo, event,
      fmt::format("{} {}: version {}, {} vertices and {} edges in {:.3f} s", event, graph.name(),
                  graph.version(), info.vertices, info.edges, time.count()),
      {{"graph", graph.name()},
       {"version", graph.version()},
       {"vertices", info.vertices},
       {"edges", info.edges},
       {"seconds", time.count()}});
}

void LogBatch(const BatchResult& batch) {
  const Graph& graph = *batch.graph;
  Log(LogLevel::kInfo, "changed",
      fmt::format("changed {}: version {}, {} edges added and {} removed", graph.name(),
                  graph.version(), batch.added, batch.removed),
      {{"graph", graph.name()},
       {"version", graph.version()},
       {"added", batch.added},
       {"removed", batch.removed}});
}

void LogRestored(const Restored& found) {
  if (found.outcome == Restored::Outcome::kServing) {
    const uint64_t version = found.graph->version();
    Log(LogLevel::kInfo, "restored",
        fmt::format("restored {}: version {}{}", found.name, version,
                    found.stage == Stage::kStaged ? ", staged" : ""),
        {{"graph", found.name}, {"version", version}});
  } else {
    Log(LogLevel::kError, "set_aside",
        fmt::format("{} is not being served, and is kept in {}: {}", Quote(found.name),
                    Quote(found.path), found.cause),
        {{"graph", found.name}, {"path", found.path}, {"cause", found.cause}});
  }
}

void LogVersion(std::string_view event, std::string_view name, uint64_t version) {
  Log(LogLevel::kInfo, event, fmt::format("{} {}: version {}", event, name, version),
      {{"graph", name}, {"version", version}});
}

}  // namespace hopwave::server
