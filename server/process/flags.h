// The settings of hopwave-server: from its flags, or else its environment, or else a file.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/traversal/plan.h"
#include "server/access/access.h"
#include "server/calls/call_limits.h"
#include "server/process/log.h"
#include "sharding/rank.h"

namespace hopwave::server {

struct Flags {
  bool check_health = false;
  std::string listen = "127.0.0.1:50051";
  std::optional<std::string> socket;
  std::optional<std::string> metrics;
  bool insecure = false;
  AccessFlags access;
  bool mpi = false;
  RankOptions ranks;
  Tuning tuning{.small_query_edges = kSmallQueryEdges, .indexes_by_itself = true};
  std::optional<uint64_t> memory_limit;
  std::optional<std::string> state_dir;
  std::optional<std::string> data_dir;
  std::optional<std::string> preload;
  CallLimits limits;
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(20);
  LogOptions log;
};

// Returns nothing if the flags asked for the help or the version, which it has then printed. Raises
// kInvalidArgument.
std::optional<Flags> ParseFlags(int argc, const char* const* argv);

}  // namespace hopwave::server
