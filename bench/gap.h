// Timing the GAP Benchmark Suite's search, as a separate program.
#pragma once

#include <cstdint>
#include <filesystem>

namespace hopwave::bench {

struct GapSearch {
  double seconds;
  uint64_t reached;
};

class Gap {
 public:
  // `folder` holds GAP's `bfs` and `converter`. GAP reads `edge_list` once, into a temporary file
  // of its own format.
  Gap(const std::filesystem::path& folder, const std::filesystem::path& edge_list, bool undirected,
      int threads);
  ~Gap();

  Gap(const Gap&) = delete;
  Gap& operator=(const Gap&) = delete;

  // The best of `trials`, by GAP's own clock.
  GapSearch Search(int64_t root, int trials) const;

 private:
  std::filesystem::path graph_;
};

}  // namespace hopwave::bench
