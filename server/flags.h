// The command line of hopwave-server.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/plan.h"
#include "sharding/rank.h"

namespace hopwave::server {

struct Flags {
  std::string listen = "127.0.0.1:50051";
  bool insecure = false;
  RankOptions ranks;
  Tuning tuning{.small_query_edges = kSmallQueryEdges};
  std::optional<uint64_t> memory_limit;
  std::optional<std::string> state_dir;
  std::optional<std::string> data_dir;
};

// Returns nothing if the flags asked for the help or the version, which it has then printed. Raises
// kInvalidArgument.
std::optional<Flags> ParseFlags(int argc, const char* const* argv);

}  // namespace hopwave::server
