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

void LogCompaction(const Graph& graph) {
  const Upkeep& upkeep = graph.upkeep();
  if (!upkeep.failure.empty()) {
    return Log(LogLevel::kWarning, "not_compacted",
               fmt::format("{} could not be compacted, and goes on serving: {}", graph.name(),
                           upkeep.failure),
               {{"graph", graph.name()}, {"cause", upkeep.failure}});
  }
  const double seconds = upkeep.last_compaction_time.count();
  Log(LogLevel::kInfo, "compacted",
      fmt::format("compacted {}: version {} in {:.3f} s", graph.name(), graph.version(), seconds),
      {{"graph", graph.name()}, {"version", graph.version()}, {"seconds", seconds}});
}

void LogRestored(const Restored& found) {
  if (found.torn_bytes > 0) {
    Log(LogLevel::kWarning, "torn_log",
        fmt::format(
            "the log of {} ended in {} bytes that a crash left unfinished, which were dropped",
            found.name, found.torn_bytes),
        {{"graph", found.name}, {"bytes", found.torn_bytes}});
  }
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
