#include "bench/benchmarks.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/fail.h"
#include "bench/verifier.h"

namespace hopwave::bench {
namespace {

// A smaller gain than this is taken for noise.
constexpr double kClearGain = 0.95;

struct Constant {
  const char* name;
  std::vector<uint64_t> values;
  void (*set)(EngineChoice& choice, uint64_t value);
};

// Those that have an effect on these devices.
std::vector<Constant> ConstantsFor(std::span<const DeviceInfo> devices, const Tuning& tuning) {
  std::vector<Constant> constants = {
      {"pull_factor",
       {4, 8, 30, 60},
       [](EngineChoice& choice, uint64_t value) { choice.tuning.pull_factor = value; }},
      {"small_level_edges",
       {1 << 12, 1 << 14, 1 << 18, 1 << 20},
       [](EngineChoice& choice, uint64_t value) { choice.tuning.small_level_edges = value; }}};
  if (devices.front().backend == "cuda") {
    constants.push_back(
        {"max_blocks", {8, 32, 512, 2048, 16384}, [](EngineChoice& choice, uint64_t value) {
           choice.ranks.max_blocks = static_cast<unsigned>(value);
         }});
  }
  if (devices.size() > 1 && !tuning.allreduce_only) {
    constants.push_back({"max_lane_bytes", {0, 4 << 20}, [](EngineChoice& choice, uint64_t value) {
                           choice.tuning.max_lane_bytes = value;
                         }});
  }
  return constants;
}

// A search that was proved right, which every other from its root must match.
struct Proved {
  uint32_t root;
  std::vector<uint64_t> level_sizes;
};

// The mean over the roots. No vertices are listed, since no constant changes what that costs.
double TimeSearches(Subject& subject, std::span<const Proved> searches, int trials) {
  double seconds = 0;
  for (const Proved& search : searches) {
    seconds += subject.BestTime(search.root, BfsOutput::kLevelSizes, trials, search.level_sizes);
  }
  return seconds / static_cast<double>(searches.size());
}

}  // namespace

void Run(const TuneBenchmark& benchmark) {
  if (benchmark.engine.tuning.small_query_edges > 0) {
    Fail(ErrorCode::kInvalidArgument,
         "no constant steers a search on a host thread; leave --small-query-edges at 0");
  }
  const EdgeList edges = ReadEdges(benchmark.graph);
  Subject defaults(benchmark.engine, edges);
  defaults.Introduce(benchmark.graph.name);
  Verifier verifier(edges, edges.undirected);
  std::vector<Proved> searches;
  for (const uint32_t root : defaults.ChooseRoots(benchmark.roots, benchmark.graph.seed)) {
    const BfsResult& result = defaults.Search(root, BfsOutput::kDistances);
    verifier.Check(defaults.ids(), defaults.ids().IdAt(Position{root}), result);
    searches.push_back({root, result.level_sizes});
  }

  std::string best = "the defaults";
  double best_ratio = 1;
  for (const Constant& constant :
       ConstantsFor(defaults.engine().devices(), benchmark.engine.tuning)) {
    for (const uint64_t value : constant.values) {
      EngineChoice choice = benchmark.engine;
      constant.set(choice, value);
      Subject changed(choice, edges);
      const double before = TimeSearches(defaults, searches, benchmark.trials);
      const double after = TimeSearches(changed, searches, benchmark.trials);
      const double ratio = after / before;
      const std::string setting = fmt::format("{} {}", constant.name, value);
      fmt::print("{:<26} {:9.3f} ms, {:.2f} of the defaults' time\n", setting, after * 1e3, ratio);
      if (ratio < std::min(best_ratio, kClearGain)) {
        best = setting;
        best_ratio = ratio;
      }
    }
  }
  fmt::print("best: {}, at {:.2f}\n", best, best_ratio);
}

}  // namespace hopwave::bench
