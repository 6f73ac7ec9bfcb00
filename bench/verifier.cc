#include "bench/verifier.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "base/prefetch.h"
#include "bench/samples.h"

namespace hopwave::bench {
namespace {

// As a distance, and as two kinds of parent that no position is.
constexpr uint32_t kUnreached = UINT32_MAX;
constexpr uint32_t kAnyParent = UINT32_MAX;
constexpr uint32_t kProved = UINT32_MAX - 1;
static_assert(kMaxVertices <= kProved);

constexpr size_t kEdgesAhead = 24;
constexpr size_t kIdsPerTask = 1024;

}  // namespace

Verifier::Verifier(const EdgeList& edges, bool undirected)
    : chunks_(edges.chunks), undirected_(undirected || edges.undirected), team_(AvailableCores()) {}

void Verifier::ReadClaims(const IdMap& ids, const BfsResult& result) {
  const bool has_parents = SizeOf(result.parents) > 0;
  claims_.assign(ids.size(), {kUnreached, kAnyParent});
  std::atomic<bool> all_known = true;
  team_.ForEachRange(SizeOf(result.vertices), kIdsPerTask, [&](int /*member*/, IndexRange range) {
    std::array<uint32_t, kIdsPerTask> vertices;
    std::array<uint32_t, kIdsPerTask> parents;
    parents.fill(kAnyParent);
    ids.FindEach(result.vertices, range.begin, std::span(vertices).first(range.size()));
    if (has_parents)
      ids.FindEach(result.parents, range.begin, std::span(parents).first(range.size()));
    for (size_t i = 0; i < range.size(); ++i) {
      if (vertices[i] == IdMap::kAbsent || (has_parents && parents[i] == IdMap::kAbsent)) {
        all_known = false;
        return;
      }
      Claim& claim = claims_[vertices[i]];
      std::atomic_ref(claim.distance)
          .store(result.distances[range.begin + i], std::memory_order_relaxed);
      std::atomic_ref(claim.parent).store(parents[i], std::memory_order_relaxed);
    }
  });
  Require(all_known, "it names a vertex that the graph does not have");

  std::vector<uint64_t> level_sizes(result.level_sizes.size());
  for (const uint32_t distance : result.distances) {
    Require(distance < level_sizes.size(), "a distance is past the last level");
    ++level_sizes[distance];
  }
  const size_t unreached = std::ranges::count(claims_, kUnreached, &Claim::distance);
  Require(claims_.size() - unreached == SizeOf(result.vertices), "a vertex is listed twice");
  Require(level_sizes == result.level_sizes, "the level sizes disagree with the distances");
}

void Verifier::CheckEdges() {
  std::atomic<bool> any_skips = false;
  team_.ForEachRange(chunks_.size(), 1, [&](int /*member*/, IndexRange range) {
    Claim* const claims = claims_.data();
    bool skips = false;
    // Widened, an unreached vertex is too deep for any reached one, and leads nowhere itself.
    const auto check = [&](uint32_t from, uint32_t to) {
      const uint64_t next = uint64_t{claims[from].distance} + 1;
      const std::atomic_ref parent(claims[to].parent);
      const uint32_t wanted = parent.load(std::memory_order_relaxed);
      skips |= claims[to].distance > next;
      if ((claims[to].distance == next) & ((wanted == from) | (wanted == kAnyParent))) {
        parent.store(kProved, std::memory_order_relaxed);
      }
    };
    for (size_t index = range.begin; index < range.end; ++index) {
      const ChunkView<Edge> chunk = chunks_[index];
      for (size_t i = 0; i < chunk.size(); ++i) {
        const Edge ahead = chunk[std::min(i + kEdgesAhead, chunk.size() - 1)];
        Prefetch(&claims[ahead.from]);
        Prefetch(&claims[ahead.to]);
        const Edge edge = chunk[i];
        check(edge.from, edge.to);
        if (undirected_) check(edge.to, edge.from);
      }
    }
    if (skips) any_skips = true;
  });
  Require(!any_skips, "an edge leads to a vertex that is missing or too deep");
}

void Verifier::Check(const IdMap& ids, const VertexId& source, const BfsResult& result) {
  ReadClaims(ids, result);
  const std::optional<Position> position = ids.Find(source);
  Require(position.has_value(), "it starts from a vertex that the graph does not have");
  const auto root = static_cast<uint32_t>(*position);
  Claim& claim = claims_[root];
  Require(claim.distance == 0, "the source is not at distance 0");
  Require(claim.parent == kAnyParent || claim.parent == root, "the source is not its own parent");
  claim.parent = kProved;

  CheckEdges();
  const auto unproved = [](Claim each) {
    return each.distance != kUnreached && each.parent != kProved;
  };
  Require(std::ranges::none_of(claims_, unproved),
          "a vertex has no edge from the level above, or none from its parent");
}

}  // namespace hopwave::bench
