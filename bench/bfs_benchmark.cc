#include "bench/bfs_benchmark.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/fail.h"
#include "bench/verifier.h"

namespace hopwave::bench {
namespace {

struct Timing {
  std::map<BfsOutput, double> seconds;
  double edges = 0;  // Of what was reached. An undirected one counts once.
  size_t levels = 0;
};

template <typename Figure>
double Mean(const std::vector<Timing>& timings, Figure figure) {
  return std::transform_reduce(timings.begin(), timings.end(), 0.0, std::plus(), figure) /
         static_cast<double>(timings.size());
}

void PrintSummary(const std::string& name, const std::vector<Timing>& timings) {
  const double seconds =
      Mean(timings, [&](const Timing& t) { return t.seconds.at(kOutputs.at(name)); });
  const double levels =
      Mean(timings, [](const Timing& t) { return static_cast<double>(t.levels); });
  const double gteps = Mean(timings, [](const Timing& t) { return t.edges; }) / seconds / 1e9;
  fmt::print("{} roots verified, {}: {:.3f} ms a search, {:.3g} GTEPS, {:.1f} us a level\n",
             timings.size(), name, seconds * 1e3, gteps, seconds / levels * 1e6);
}

}  // namespace

void Run(const BfsBenchmark& benchmark) {
  EdgeList edges = ReadEdges(benchmark.graph);
  Verifier verifier(edges, edges.undirected);
  Subject subject(benchmark.engine, std::move(edges));
  subject.Introduce(benchmark.graph.name);
  const GraphInfo& info = subject.graph().info();

  std::vector<Timing> timings;
  for (const uint32_t root : subject.ChooseRoots(benchmark.roots, benchmark.graph.seed)) {
    const VertexId source = subject.ids().IdAt(Position{root});
    // Level sizes alone prove nothing, so every timed trial must match a search that was proved.
    const BfsResult& result =
        subject.Search(root, std::max(std::ranges::max(benchmark.outputs), BfsOutput::kDistances));
    verifier.Check(subject.ids(), source, result);
    const std::vector<uint64_t> level_sizes = result.level_sizes;
    const uint64_t reached = SizeOf(result.vertices);

    Timing& timing = timings.emplace_back();
    timing.edges = static_cast<double>(result.work.edges) / (info.undirected ? 2 : 1);
    timing.levels = level_sizes.size();
    for (const BfsOutput output : benchmark.outputs) {
      timing.seconds[output] = subject.BestTime(root, output, benchmark.trials, level_sizes);
    }
    if (benchmark.verbose) {
      fmt::print("  {} reached, {} pushes, {} pulls: {:.3f} ms\n", reached, result.work.push_levels,
                 result.work.pull_levels, timing.seconds[benchmark.outputs.back()] * 1e3);
    }
  }
  for (const auto& [name, output] : kOutputs) {
    if (timings.front().seconds.contains(output)) PrintSummary(name, timings);
  }
}

}  // namespace hopwave::bench
