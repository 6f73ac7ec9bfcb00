#include "bench/gap.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/fail.h"

namespace hopwave::bench {
namespace {

// Paths reach the shell in variables, and so need no quoting.
std::vector<std::string> OutputOf(const std::string& command) {
  FILE* const pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) Fail(ErrorCode::kUnavailable, "cannot run {}", command);
  std::vector<std::string> lines;
  for (std::array<char, 512> line; std::fgets(line.data(), line.size(), pipe) != nullptr;) {
    lines.emplace_back(line.data());
  }
  if (pclose(pipe) != 0) {
    Fail(ErrorCode::kFailedPrecondition, "{} failed. {}", command,
         lines.empty() ? "" : lines.back());
  }
  return lines;
}

}  // namespace

Gap::Gap(const std::filesystem::path& folder, const std::filesystem::path& edge_list,
         bool undirected, int threads)
    : graph_(std::filesystem::temp_directory_path() / fmt::format("hopwave-{}.sg", getpid())) {
  setenv("GAP", folder.c_str(), 1);
  setenv("GAP_INPUT", edge_list.c_str(), 1);
  setenv("GAP_GRAPH", graph_.c_str(), 1);
  setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), 1);
  OutputOf(fmt::format(R"("$GAP/converter" -f "$GAP_INPUT" -b "$GAP_GRAPH" {})",
                       undirected ? "-s" : ""));
}

Gap::~Gap() { std::remove(graph_.c_str()); }

GapSearch Gap::Search(int64_t root, int trials) const {
  GapSearch best{.seconds = INFINITY, .reached = 0};
  for (const std::string& line :
       OutputOf(fmt::format(R"("$GAP/bfs" -f "$GAP_GRAPH" -r {} -n {} -a)", root, trials))) {
    double seconds = INFINITY;
    std::sscanf(line.c_str(), "Trial Time: %lf", &seconds);
    std::sscanf(line.c_str(), "BFS Tree has %" SCNu64, &best.reached);
    best.seconds = std::min(best.seconds, seconds);
  }
  if (std::isinf(best.seconds)) Fail(ErrorCode::kFailedPrecondition, "GAP printed no trial time");
  return best;
}

}  // namespace hopwave::bench
