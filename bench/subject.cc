#include "bench/subject.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "base/text.h"
#include "bench/samples.h"
#include "graph/generators.h"
#include "graph/readers/read_graph.h"

namespace hopwave::bench {
namespace {

// The giant component is taken to be the most that any of this many random vertices reaches.
constexpr int kComponentSamples = 16;

EdgeList ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) Fail(ErrorCode::kNotFound, "cannot open {}", Quote(path));
  std::string piece(size_t{1} << 20, '\0');
  const auto read = [&] {
    file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    return std::string_view(piece.data(), file.gcount());
  };
  return ReadGraph(read, {.file_name = path});
}

}  // namespace

EdgeList ReadEdges(const GraphChoice& choice) {
  const bool generated = NamesGenerator(choice.name);
  EdgeList edges = generated ? GenerateEdgeList(ParseGeneratorSpec(choice.name, choice.seed))
                             : ReadFile(choice.name);
  if (edges.chunks.empty()) Fail(ErrorCode::kInvalidArgument, "the graph has no edges");
  edges.undirected = edges.undirected || generated || choice.undirected;
  return edges;
}

IdList::IdList(const IdMap& ids, std::span<const uint32_t> positions) {
  labels_.reserve(positions.size());
  for (const uint32_t position : positions) labels_.push_back(ids.LabelAt(Position{position}));
  column_ = ids.Resolve(labels_, storage_);
}

IdColumn IdList::only(size_t index) const {
  return std::visit([index](auto ids) { return IdColumn(ids.subspan(index, 1)); }, column_);
}

Subject::Subject(const EngineChoice& choice, EdgeList edges)
    : engine_(OpenRanks(choice.ranks).ranks, choice.tuning),
      graph_(engine_.Load("bench", std::move(edges))) {}

void Subject::Introduce(const std::string& name) const {
  const GraphInfo& info = graph_->info();
  size_t threads = 0;
  for (const DeviceInfo& device : engine_.devices()) threads += device.threads;
  fmt::print("{}: {} vertices, {} {}directed edges; {} x {}, {} threads\n", Quote(name),
             info.vertices, info.edges, info.undirected ? "un" : "", engine_.devices().size(),
             engine_.devices().front().name, threads);
}

const BfsResult& Subject::Search(uint32_t position, BfsOutput output) {
  const IdList source(ids(), {&position, 1});
  hopwave::Bfs(*graph_, {.sources = source.all(), .output = output}, result_);
  return result_;
}

double Subject::BestTime(uint32_t position, BfsOutput output, int trials,
                         const std::vector<uint64_t>& level_sizes) {
  double seconds = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    Require(Search(position, output).level_sizes == level_sizes,
            "two searches from one root differ");
    seconds = std::min(seconds, Seconds(result_.elapsed));
  }
  return seconds;
}

std::vector<uint32_t> Subject::ChooseRoots(int count, uint64_t seed) {
  Random random(seed);
  std::vector<uint32_t> component;
  for (int sample = 0; sample < kComponentSamples; ++sample) {
    const IdColumn reached = Search(random.Below(ids().size()), BfsOutput::kDistances).vertices;
    if (SizeOf(reached) <= component.size()) continue;
    component.resize(SizeOf(reached));
    ids().FindEach(reached, 0, component);
  }
  std::ranges::sort(component);
  std::vector<uint32_t> roots;
  while (std::ssize(roots) < count) {
    // In a directed graph, a vertex that is reached may itself reach next to nothing.
    const uint32_t root = component[random.Below(component.size())];
    const std::vector<uint64_t>& levels = Search(root, BfsOutput::kLevelSizes).level_sizes;
    if (2 * std::reduce(levels.begin(), levels.end()) >= component.size()) roots.push_back(root);
  }
  return roots;
}

}  // namespace hopwave::bench
