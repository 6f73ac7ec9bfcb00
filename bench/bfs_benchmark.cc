#include "bench/benchmarks.h"

#include <fmt/os.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "base/stopwatch.h"
#include "bench/samples.h"
#include "bench/verifier.h"

namespace hopwave::bench {
namespace {

struct Timing {
  uint32_t root;
  std::vector<uint64_t> level_sizes;
  std::map<BfsOutput, double> seconds;
  double edges = 0;  // Of what was reached. An undirected one counts once.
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
      Mean(timings, [](const Timing& t) { return static_cast<double>(t.level_sizes.size()); });
  const double gteps = Mean(timings, [](const Timing& t) { return t.edges; }) / seconds / 1e9;
  fmt::print("{} roots verified, {}: {:.3f} ms a search, {:.3g} GTEPS, {:.1f} us a level\n",
             timings.size(), name, seconds * 1e3, gteps, seconds / levels * 1e6);
}

// Vertices are positions. It is written under another name first, so that one that is there is
// whole.
void SaveGraph(const EdgeList& edges, const std::filesystem::path& path) {
  if (std::filesystem::exists(path)) return;
  const std::string draft = path.string() + ".new";
  fmt::ostream file = fmt::output_file(draft);
  file.print("%%MatrixMarket matrix coordinate pattern {0}\n{1} {1} {2}\n",
             edges.undirected ? "symmetric" : "general", edges.ids.size(), edges.chunks.entries());
  for (const ChunkView<Edge>& chunk : edges.chunks.views()) {
    for (auto [from, to] : chunk) {
      if (edges.undirected && from < to) std::swap(from, to);
      file.print("{} {}\n", from + 1, to + 1);
    }
  }
  file.close();
  std::filesystem::rename(draft, path);
}

void SaveSearches(const std::vector<Timing>& timings, const std::filesystem::path& path) {
  nlohmann::json searches;
  for (const Timing& timing : timings) {
    nlohmann::json ms;
    for (const auto& [name, output] : kOutputs) {
      if (timing.seconds.contains(output)) ms[name] = timing.seconds.at(output) * 1e3;
    }
    searches.push_back({{"root", timing.root}, {"level_sizes", timing.level_sizes}, {"ms", ms}});
  }
  fmt::output_file(path.string()).print("{}\n", searches.dump());
}

}  // namespace

void Run(const BfsBenchmark& benchmark) {
  EdgeList edges = ReadEdges(benchmark.graph);
  const std::filesystem::path folder = benchmark.save;
  if (!folder.empty()) SaveGraph(edges, folder / "graph.mtx");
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
    const Stopwatch watch;
    verifier.Check(subject.ids(), source, result);
    const double verifying = Seconds(watch.elapsed());
    const uint64_t reached = SizeOf(result.vertices);

    Timing& timing = timings.emplace_back(Timing{root, result.level_sizes});
    timing.edges = static_cast<double>(result.work.edges) / (info.undirected ? 2 : 1);
    for (const BfsOutput output : benchmark.outputs) {
      timing.seconds[output] = subject.BestTime(root, output, benchmark.trials, timing.level_sizes);
    }
    if (benchmark.verbose) {
      fmt::print("  {} reached, verified in {:.2f} s, {} pushes, {} pulls: {:.3f} ms\n", reached,
                 verifying, result.work.push_levels, result.work.pull_levels,
                 timing.seconds[benchmark.outputs.back()] * 1e3);
    }
  }
  if (!folder.empty()) SaveSearches(timings, folder / "searches.json");
  for (const auto& [name, output] : kOutputs) {
    if (timings.front().seconds.contains(output)) PrintSummary(name, timings);
  }
}

}  // namespace hopwave::bench
