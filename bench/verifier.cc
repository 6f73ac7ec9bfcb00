#include "bench/verifier.h"

#include <algorithm>

#include "base/fail.h"
#include "base/prefetch.h"

namespace hopwave::bench {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kEdgesAhead = 16;

void Require(bool holds, const char* fault) {
  if (!holds) Fail(ErrorCode::kInternal, "wrong answer: {}", fault);
}

uint32_t PositionOf(const IdMap& ids, const VertexId& id) {
  const std::optional<Position> position = ids.Find(id);
  Require(position.has_value(), "it names a vertex that the graph does not have");
  return static_cast<uint32_t>(*position);
}

}  // namespace

Verifier::Verifier(const EdgeList& edges, bool undirected)
    : chunks_(edges.chunks), undirected_(undirected || edges.undirected), team_(AvailableCores()) {}

inline void Verifier::CheckEdge(uint32_t from, uint32_t to) {
  if (distances_[from] == kNone) return;
  if (distances_[to] > distances_[from] + 1) edge_skips_a_level_ = true;
  if (distances_[to] == distances_[from] + 1 && (parents_.empty() || parents_[to] == from)) {
    std::atomic_ref(supported_[to]).store(1, std::memory_order_relaxed);
  }
}

void Verifier::Check(const IdMap& ids, const VertexId& source, const BfsResult& result) {
  const bool has_parents = SizeOf(result.parents) > 0;
  distances_.assign(ids.size(), kNone);
  parents_.assign(has_parents ? ids.size() : 0, kNone);
  supported_.assign(ids.size(), 0);
  edge_skips_a_level_ = false;

  std::vector<uint64_t> level_sizes(result.level_sizes.size());
  for (size_t i = 0; i < SizeOf(result.vertices); ++i) {
    const uint32_t position = PositionOf(ids, IdAt(result.vertices, i));
    Require(distances_[position] == kNone, "a vertex is listed twice");
    Require(result.distances[i] < level_sizes.size(), "a distance is past the last level");
    distances_[position] = result.distances[i];
    ++level_sizes[result.distances[i]];
    if (has_parents) parents_[position] = PositionOf(ids, IdAt(result.parents, i));
  }
  Require(level_sizes == result.level_sizes, "the level sizes disagree with the distances");
  const uint32_t root = PositionOf(ids, source);
  Require(distances_[root] == 0, "the source is not at distance 0");
  Require(!has_parents || parents_[root] == root, "the source is not its own parent");
  supported_[root] = 1;

  team_.ForEachRange(chunks_.size(), 1, [&](int /*member*/, IndexRange range) {
    for (size_t index = range.begin; index < range.end; ++index) {
      const ChunkView<Edge> chunk = chunks_[index];
      for (size_t i = 0; i < chunk.size(); ++i) {
        const Edge ahead = chunk[std::min(i + kEdgesAhead, chunk.size() - 1)];
        Prefetch(&distances_[ahead.from]);
        Prefetch(&distances_[ahead.to]);
        const Edge edge = chunk[i];
        CheckEdge(edge.from, edge.to);
        if (undirected_) CheckEdge(edge.to, edge.from);
      }
    }
  });
  Require(!edge_skips_a_level_, "an edge leads to a vertex that is missing or too deep");
  for (uint32_t position = 0; position < ids.size(); ++position) {
    Require(distances_[position] == kNone || supported_[position] != 0,
            "a vertex has no edge from the level above, or none from its parent");
  }
}

}  // namespace hopwave::bench
