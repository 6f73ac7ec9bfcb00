// The engine's searches, between users' ids and the ranks' jobs.

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "engine/engine.h"

namespace hopwave {
namespace {

constexpr uint32_t kPublicWordBits = 32;

SearchSpec SpecOf(const Graph& graph, const BfsQuery& query, Array<Vertex>& sources) {
  sources.clear();
  graph.Find(query.sources, sources);
  std::ranges::sort(sources);
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  return {.sources = sources,
          .direction = query.direction,
          .parents = query.output == BfsOutput::kParents,
          .target = query.target ? graph.Find(*query.target) : kNoVertex,
          .max_depth = query.max_depth.value_or(UINT32_MAX),
          .max_edges = query.max_edges.value_or(UINT64_MAX)};
}

void CheckFrontier(const Graph& graph, std::span<const uint32_t> frontier) {
  const uint32_t vertices = graph.ids().size();
  const uint64_t words = CeilDiv(vertices, kPublicWordBits);
  if (frontier.size() != words) {
    Fail(ErrorCode::kInvalidArgument,
         "the frontier has {} 32-bit words, but the {} vertices of graph {} need {}",
         frontier.size(), vertices, Quote(graph.name()), words);
  }
  const uint32_t used = vertices % kPublicWordBits;
  if (used != 0 && frontier.back() >> used != 0) {
    Fail(ErrorCode::kInvalidArgument,
         "the frontier has bit {} set, which is past the last of the {} vertices of graph {}",
         vertices + std::countr_zero(frontier.back() >> used), vertices, Quote(graph.name()));
  }
}

}  // namespace

void Engine::Bfs(const Graph& graph, const BfsQuery& query, BfsResult& result,
                 Checkpoint checkpoint) {
  if (SizeOf(query.sources) == 0) Fail(ErrorCode::kInvalidArgument, "a search needs a source");
  const Graph::Lease workspace = graph.Borrow(checkpoint);
  const Stopwatch watch;

  const SearchSpec spec = SpecOf(graph, query, workspace->sources);
  job::RunSearch turn{.search = workspace->id, .start = &spec, .outcome = &workspace->outcome};
  for (checkpoint(); !scheduler_->Run(turn); checkpoint()) turn.start = nullptr;

  const SearchOutcome& outcome = workspace->outcome;
  result.level_sizes = outcome.level_sizes;
  result.truncated = outcome.truncated;
  result.work = outcome.work;
  result.target_distance.reset();
  if (outcome.found_target) result.target_distance = outcome.level_sizes.size() - 1;

  const uint64_t listed =
      query.output == BfsOutput::kLevelSizes
          ? 0
          : std::reduce(outcome.level_sizes.begin(), outcome.level_sizes.end(), uint64_t{0});
  auto& [vertices, vertex_ids] = result.vertex_storage;
  auto& [parents, parent_ids] = result.parent_storage;
  ResizeForOverwrite(vertices, listed);
  ResizeForOverwrite(result.distances, listed);
  ResizeForOverwrite(parents, spec.parents ? listed : 0);
  if (listed > 0) {
    scheduler_->Run(job::ExportSearch{.search = workspace->id,
                                      .columns = {vertices, result.distances, parents}});
  }
  result.vertices = graph.ids().Resolve(vertices, vertex_ids);
  result.parents = graph.ids().Resolve(parents, parent_ids);
  result.elapsed = watch.elapsed();
}

uint64_t Engine::ExpandFrontier(const Graph& graph, std::span<const uint32_t> frontier,
                                Array<uint32_t>& neighbors, Checkpoint checkpoint) {
  CheckFrontier(graph, frontier);
  const Graph::Lease workspace = graph.Borrow(checkpoint);
  Array<Vertex>& sources = workspace->sources;
  Array<Word>& bits = workspace->bits;

  // Going by way of a bitset sorts the sources.
  bits.assign(graph.ownership().words(), 0);
  for (uint32_t word = 0; word < frontier.size(); ++word) {
    for (uint32_t rest = frontier[word]; rest != 0; rest &= rest - 1) {
      SetBit(bits.data(),
             graph.VertexAt(Position{word * kPublicWordBits + std::countr_zero(rest)}));
    }
  }
  sources.clear();
  for (uint32_t word = 0; word < bits.size(); ++word) {
    for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
      sources.push_back(word * kWordBits + std::countr_zero(rest));
    }
  }

  checkpoint();
  uint64_t degree_sum = 0;
  scheduler_->Run(job::Expand{
      .search = workspace->id, .sources = sources, .neighbors = bits, .degree_sum = &degree_sum});

  neighbors.assign(frontier.size(), 0);
  for (uint32_t position = 0; position < graph.ids().size(); ++position) {
    const uint32_t found = TestBit(bits.data(), graph.VertexAt(Position{position})) ? 1 : 0;
    neighbors[position / kPublicWordBits] |= found << position % kPublicWordBits;
  }
  return degree_sum;
}

}  // namespace hopwave
