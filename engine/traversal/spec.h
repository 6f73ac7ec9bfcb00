// Traversals in internal numbers: what is asked, what is found, and when to stop. Host threads and
// ranks both go by these, and so give the same answers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/traversal/filter.h"
#include "graph/id_map.h"
#include "kernels/bfs/level_rules.h"
#include "kernels/bfs/pair_kernels.h"
#include "sharding/direction.h"

namespace hopwave {

// The memory behind an IdColumn of a result.
struct ColumnStorage {
  Array<Label> labels;
  IdStorage ids;

  IdColumn Resolve(const IdMap& map) { return map.Resolve(labels, ids); }
};

struct Rules {
  Direction direction = Direction::kOut;
  CompiledFilter filter;
  std::optional<uint32_t> max_depth;
  uint64_t max_edges = kNoLimit;

  // For a query with these fields. As FilterCompiler::Compile().
  template <typename Query>
  static Rules Of(const Graph& graph, const Query& query, FilterCompiler& compiler,
                  Checkpoint checkpoint) {
    return {query.direction, compiler.Compile(graph, query.filter, checkpoint), query.max_depth,
            query.max_edges.value_or(kNoLimit)};
  }

  bool AtDepthLimit(size_t depth) const { return max_depth && depth >= *max_depth; }
  Limits limits(uint64_t max_results = kNoLimit) const {
    return {max_depth ? *max_depth : kNoLimit, max_edges, max_results};
  }
  ReachStatus Miss() const {
    return max_depth ? ReachStatus::kNotWithinDepth : ReachStatus::kUnreachable;
  }
};

struct SearchOutcome {
  std::vector<uint64_t> level_sizes;
  uint64_t reached = 0;
  bool found_target = false;
  bool truncated = false;
  SearchWork work;

  void Clear() {
    level_sizes.clear();
    *this = {.level_sizes = std::move(level_sizes)};
  }

  void AddLevel(uint64_t vertices) {
    if (vertices > 0) level_sizes.push_back(vertices);
    reached += vertices;
  }

  // Fills in all but the sizes of the levels.
  void End(const Progress& progress, Ending ending) {
    reached = progress.reached;
    found_target = progress.found_target;
    truncated = ending == Ending::kTruncated;
    work = {progress.expanded_edges, progress.pushes, progress.pulls};
  }
};

struct SearchSpec {
  SortedVertices sources;
  Rules rules;
  bool parents = false;
  Vertex target = kNoVertex;  // Never an avoided one.
  uint64_t max_results = kNoLimit;

  Limits limits() const { return rules.limits(max_results); }
};

// One item of a ReachQuery. Neither end is empty, they share no vertex, and no target is avoided.
//
// It is searched from both ends, a level at a time. The ends have met when one finds a
// vertex that the other passes through or starts from. Both last levels then hold that vertex, or
// they would have met sooner, so any such vertex lies on a shortest path.
struct PairSpec {
  SortedVertices sources;
  SortedVertices targets;
  Rules rules;
  bool path = false;
};

struct PairOutcome : PairProgress {
  std::optional<ReachStatus> status;  // Once it is known.
  std::vector<PathStep> path;

  PairOutcome() : PairProgress{} {}

  void Clear() { Assign({}, {}); }

  // With no path, and with the status that goes with the ending.
  void Assign(const PairProgress& progress, const Rules& rules) {
    static_cast<PairProgress&>(*this) = progress;
    path.clear();
    status.reset();
    NoteEnding(rules);
  }

  // As ChooseEnd(), or else settles the status.
  std::optional<uint32_t> NextEnd(const Rules& rules, uint64_t source_edges,
                                  uint64_t target_edges) {
    const uint32_t end = ChooseEnd(rules.limits(), source_edges, target_edges);
    NoteEnding(rules);
    return status ? std::nullopt : std::optional(end);
  }

 private:
  void NoteEnding(const Rules& rules) {
    if (ending == Ending::kFound) status = ReachStatus::kReachable;
    if (ending == Ending::kExhausted) status = rules.Miss();
    if (ending == Ending::kTruncated) status = ReachStatus::kTruncated;
  }
};

}  // namespace hopwave
