#include "bench/bfs_benchmark.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <optional>
#include <vector>

#include "base/fail.h"
#include "base/random.h"
#include "base/text.h"
#include "bench/gap.h"
#include "bench/verifier.h"
#include "engine/engine.h"
#include "graph/generators.h"
#include "graph/readers/read_graph.h"

namespace hopwave::bench {
namespace {

// The giant component is taken to be the most that any of this many random vertices reaches.
constexpr int kComponentSamples = 16;

struct Timing {
  std::map<BfsOutput, double> seconds;
  double edges = 0;  // Of what was reached. An undirected one counts once.
  double gap_seconds = 0;
  size_t levels = 0;
};

EdgeList ReadEdges(const BfsBenchmark& benchmark) {
  if (NamesGenerator(benchmark.graph)) {
    EdgeList edges = GenerateEdgeList(ParseGeneratorSpec(benchmark.graph, benchmark.seed));
    edges.undirected = true;
    return edges;
  }
  std::ifstream file(benchmark.graph, std::ios::binary);
  if (!file) Fail(ErrorCode::kNotFound, "cannot open {}", Quote(benchmark.graph));
  std::string piece(size_t{1} << 20, '\0');
  const auto read = [&] {
    file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    return std::string_view(piece.data(), file.gcount());
  };
  return ReadGraph(read, {.file_name = benchmark.graph});
}

// One search from the vertex at a position, with its result kept for the next.
class Searcher {
 public:
  Searcher(Engine& engine, const Graph& graph) : engine_(engine), graph_(graph) {}

  const BfsResult& Search(uint32_t position, BfsOutput output) {
    label_ = graph_.ids().LabelAt(Position{position});
    source_ = graph_.ids().Resolve({&label_, 1}, storage_);
    engine_.Bfs(graph_, {.sources = source_, .output = output}, result_);
    return result_;
  }

  VertexId source() const { return IdAt(source_, 0); }

 private:
  Engine& engine_;
  const Graph& graph_;
  Label label_ = 0;
  IdStorage storage_;
  IdColumn source_;
  BfsResult result_;
};

// Positions in the giant component. They depend on the graph and the seed alone.
std::vector<uint32_t> ChooseRoots(Searcher& searcher, const IdMap& ids,
                                  const BfsBenchmark& benchmark) {
  Random random(benchmark.seed);
  std::vector<uint32_t> component;
  for (int sample = 0; sample < kComponentSamples; ++sample) {
    const IdColumn reached =
        searcher.Search(random.Below(ids.size()), BfsOutput::kDistances).vertices;
    if (SizeOf(reached) <= component.size()) continue;
    component.resize(SizeOf(reached));
    for (size_t i = 0; i < component.size(); ++i) {
      component[i] = static_cast<uint32_t>(*ids.Find(IdAt(reached, i)));
    }
  }
  std::ranges::sort(component);
  std::vector<uint32_t> roots;
  while (std::ssize(roots) < benchmark.roots) {
    // In a directed graph, a vertex that is reached may itself reach next to nothing.
    const uint32_t root = component[random.Below(component.size())];
    const std::vector<uint64_t>& levels = searcher.Search(root, BfsOutput::kLevelSizes).level_sizes;
    if (2 * std::reduce(levels.begin(), levels.end()) >= component.size()) roots.push_back(root);
  }
  return roots;
}

double BestTime(Searcher& searcher, uint32_t root, BfsOutput output, int trials,
                const std::vector<uint64_t>& level_sizes) {
  double seconds = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    const BfsResult& result = searcher.Search(root, output);
    if (result.level_sizes != level_sizes) {
      Fail(ErrorCode::kInternal, "wrong answer: two searches from one root differ");
    }
    seconds = std::min(seconds, std::chrono::duration<double>(result.elapsed).count());
  }
  return seconds;
}

template <typename Figure>
double Mean(const std::vector<Timing>& timings, Figure figure) {
  return std::transform_reduce(timings.begin(), timings.end(), 0.0, std::plus(), figure) /
         static_cast<double>(timings.size());
}

void PrintSummary(const BfsBenchmark& benchmark, const std::string& name,
                  const std::vector<Timing>& timings) {
  const double seconds =
      Mean(timings, [&](const Timing& t) { return t.seconds.at(kOutputs.at(name)); });
  const double levels =
      Mean(timings, [](const Timing& t) { return static_cast<double>(t.levels); });
  const double gteps = Mean(timings, [](const Timing& t) { return t.edges; }) / seconds / 1e9;
  fmt::print("{} roots verified, {}: {:.3f} ms a search, {:.3g} GTEPS, {:.1f} us a level",
             timings.size(), name, seconds * 1e3, gteps, seconds / levels * 1e6);
  if (!benchmark.gap_folder.empty()) {
    const double gap = Mean(timings, [](const Timing& t) { return t.gap_seconds; });
    fmt::print("; GAP {:.3f} ms, {:.2f}x", gap * 1e3, gap / seconds);
  }
  fmt::print("\n");
}

}  // namespace

void Run(const BfsBenchmark& benchmark) {
  if (!benchmark.gap_folder.empty() &&
      std::filesystem::path(benchmark.graph).extension() != ".el") {
    Fail(ErrorCode::kInvalidArgument,
         "GAP must read the same file, and needs its name to end in .el: write one with "
         "`hopwave generate`");
  }
  Engine engine(OpenRanks(benchmark.ranks).ranks, benchmark.tuning);
  EdgeList edges = ReadEdges(benchmark);
  if (edges.chunks.empty()) Fail(ErrorCode::kInvalidArgument, "the graph has no edges");
  Verifier verifier(edges, benchmark.undirected);
  const auto graph = engine.Load("bench", std::move(edges), {.undirected = benchmark.undirected});
  const GraphInfo& info = graph->info();

  int threads = 0;
  for (const DeviceInfo& device : engine.devices()) threads += device.threads;
  fmt::print("{}: {} vertices, {} {}directed edges; {} x {}, {} threads\n", Quote(benchmark.graph),
             info.vertices, info.edges, info.undirected ? "un" : "", engine.devices().size(),
             engine.devices().front().name, threads);
  std::optional<Gap> gap;
  if (!benchmark.gap_folder.empty()) {
    gap.emplace(benchmark.gap_folder, benchmark.graph, info.undirected, threads);
  }

  Searcher searcher(engine, *graph);
  std::vector<Timing> timings;
  for (const uint32_t root : ChooseRoots(searcher, graph->ids(), benchmark)) {
    // Level sizes alone prove nothing, so every timed trial must match a search that was proved.
    const BfsResult& result =
        searcher.Search(root, std::max(std::ranges::max(benchmark.outputs), BfsOutput::kDistances));
    verifier.Check(graph->ids(), searcher.source(), result);
    const std::vector<uint64_t> level_sizes = result.level_sizes;
    const uint64_t reached = SizeOf(result.vertices);

    Timing& timing = timings.emplace_back();
    timing.edges = static_cast<double>(result.work.edges) / (info.undirected ? 2 : 1);
    timing.levels = level_sizes.size();
    for (const BfsOutput output : benchmark.outputs) {
      timing.seconds[output] = BestTime(searcher, root, output, benchmark.trials, level_sizes);
    }
    if (gap) {
      const GapSearch peer = gap->Search(std::get<int64_t>(searcher.source()), benchmark.trials);
      if (peer.reached != reached) {
        Fail(ErrorCode::kInternal, "GAP reached {} vertices, and we {}", peer.reached, reached);
      }
      timing.gap_seconds = peer.seconds;
    }
    if (benchmark.verbose) {
      fmt::print("  {} reached, {} pushes, {} pulls: {:.3f} ms\n", reached, result.work.push_levels,
                 result.work.pull_levels, timing.seconds[benchmark.outputs.back()] * 1e3);
    }
  }
  for (const auto& [name, output] : kOutputs) {
    if (timings.front().seconds.contains(output)) PrintSummary(benchmark, name, timings);
  }
}

}  // namespace hopwave::bench
