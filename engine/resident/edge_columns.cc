#include "engine/resident/edge_columns.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/rank_shard.h"
#include "engine/resident/resident_rows.h"
#include "graph/readers/column_names.h"

namespace hopwave {
namespace {

// Each rank keeps the cells of its own among the rows from `first_place` on.
struct KeepWeightCells {
  Handle<Array<Cell>> kept;
  Handle<RankShard> shard;
  Side side;
  uint32_t first_place;
  std::span<const uint64_t> offsets;
  std::span<const Cell> cells;  // From offsets[0] on.

  void Run(RankWorker& worker) const {
    const Shard& own = *worker[shard].shard;
    Array<Cell>& to = worker.Make(kept);
    to.reserve(own.side(side).arcs());
    for (uint32_t row = 0; row + 1 < offsets.size(); ++row) {
      if (own.ownership.RankAt(Place{first_place + row}) != worker.rank().index) continue;
      const auto of_row = cells.subspan(offsets[row] - offsets[0], offsets[row + 1] - offsets[row]);
      to.insert(to.end(), of_row.begin(), of_row.end());
    }
  }

  void List(Routes& routes) { routes.ToAll(offsets, cells); }
};

struct SetWeightCells {
  Handle<Array<Cell>> kept;
  Handle<RankShard> shard;
  Side side;

  void Run(RankWorker& worker) const {
    RankShard& own = worker[shard];
    const auto csr = static_cast<size_t>(side);
    Array<Cell> cells = std::exchange(worker.Make(kept), {});
    if (own.host_shard) own.host_shard->SetWeightColumn(csr, cells);
    own.shard->csrs[csr].SetWeightColumn(worker.rank(), std::move(cells));
  }

  void List(Routes& /*routes*/) {}
};

// A base's cache, which stands for cells that the ranks hold. An overlay always has its own.
//
// Only in-edges have weights. Read in the order of their rows, they come to each source in the
// order of its own row, so one pass turns them round.
struct WeightColumn {
  WeightColumn(const Topology& topology, Checkpoint checkpoint) {
    const bool directed = !topology.traits().undirected;
    ResidentRows rows(topology);
    Array<uint64_t> starts(directed ? topology.ids().size() + 2 : 0, 0);
    if (directed) std::ranges::copy(rows.Open(Side::kOut), starts.begin() + 2);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Array<Cell> turned(directed ? topology.info().arcs : 0);

    const Side weighted = topology.traits().sides().back();
    const Held<Array<Cell>> kept(topology.shared_scheduler());
    const auto keep = [&](Side side, uint32_t first_place, std::span<const uint64_t> offsets,
                          std::span<const Cell> cells) {
      topology.scheduler().Run(KeepWeightCells{kept.handle(), topology.shards().built, side,
                                               first_place, offsets, cells},
                               checkpoint);
    };
    rows.Open(weighted);
    Array<Cell> cells;
    for (RowBlock block; rows.Next(block);) {
      ResizeForOverwrite(cells, block.weights.size());
      std::ranges::transform(block.weights, cells.begin(), CellOf);
      keep(weighted, block.first_place, block.offsets, cells);
      for (size_t i = 0; directed && i < cells.size(); ++i) {
        turned[starts[block.neighbors[i] + 1]++] = cells[i];
      }
    }
    topology.scheduler().Run(SetWeightCells{kept.handle(), topology.shards().built, weighted});
    if (!directed) return;

    // Each cursor has ended where the next row starts.
    constexpr uint64_t kMostAtOnce = uint64_t{1} << 18;
    for (uint32_t first = 0, end = 0; first < topology.ids().size(); first = end) {
      while (end < topology.ids().size() && end - first + starts[end] - starts[first] < kMostAtOnce)
        ++end;
      keep(Side::kOut, first, std::span(starts).subspan(first, end - first + 1),
           std::span(turned).subspan(starts[first], starts[end] - starts[first]));
    }
    topology.scheduler().Run(SetWeightCells{kept.handle(), topology.shards().built, Side::kOut});
  }

  ColumnType type{{"weight", ColumnKind::kFloat64}};
};

// A Topology's cache. The empty type is a missing value.
struct TypeColumn {
  explicit TypeColumn(const Topology& topology) {
    ColumnCollector column({"type", ColumnKind::kText}, nullptr);
    for (const std::string& name : topology.traits().type_names) column.AddText(name);
    TypedColumn made = std::move(column).Finish();
    type = std::move(made.type);
    by_type = made.cells.Take(0);
  }

  ColumnType type;
  Array<Cell> by_type;
};

}  // namespace

EdgeColumn FindEdgeColumn(const Graph& graph, const std::string& name, Checkpoint checkpoint) {
  const EdgeTraits& traits = graph.traits();
  const size_t kept = traits.edge_columns.size();
  std::vector<std::string> names;
  std::ranges::transform(traits.edge_columns, std::back_inserter(names), &ColumnType::name);
  const auto add_names = [&](const char* role, const std::string& as_loaded) {
    names.emplace_back(role);
    if (!as_loaded.empty() && as_loaded != role) names.push_back(as_loaded);
  };
  if (traits.weighted) add_names("weight", traits.columns.weight);
  const size_t first_of_types = names.size();
  if (traits.typed()) add_names("type", traits.columns.type);

  const std::optional<size_t> found = FindNamed(names, name);
  if (!found) {
    std::string known;
    for (const std::string& other : names) known += (known.empty() ? "" : ", ") + Quote(other);
    Fail(ErrorCode::kNotFound,
         "the edges of graph {} have no column {}, {}; keep it when you load, with --edge-column "
         "(edge_columns in Python)",
         Quote(graph.name()), Quote(name), known.empty() ? "nor any other" : "only " + known);
  }
  if (*found < kept) return {&traits.edge_columns[*found], static_cast<uint32_t>(*found)};
  if (*found >= first_of_types) {
    const auto& types = graph.topology().cache<TypeColumn>();
    return {&types.type, 0, types.by_type};
  }
  return FindWeightColumn(graph, checkpoint);
}

EdgeColumn FindWeightColumn(const Graph& graph, Checkpoint checkpoint) {
  if (graph.traits().skew) {
    Fail(ErrorCode::kInvalidArgument,
         "graph {} is skew-symmetric, so an edge's weight depends on the way that it is crossed; "
         "load it as a general matrix",
         Quote(graph.name()));
  }
  return {&graph.topology().base().cache<WeightColumn>(checkpoint).type,
          static_cast<uint32_t>(graph.traits().edge_columns.size())};
}

}  // namespace hopwave
