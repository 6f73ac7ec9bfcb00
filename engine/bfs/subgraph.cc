#include "engine/bfs/bfs_call.h"

#include <algorithm>
#include <numeric>

#include "engine/bfs/rank_subgraph.h"
#include "engine/traversal/arc_reader.h"
#include "engine/traversal/vertex_hash_set.h"

namespace hopwave {
namespace {

class Lister {
 public:
  Lister(const Graph& graph, const SearchSpec& spec, Subgraph kind, BfsResult& result)
      : graph_(graph),
        spec_(spec),
        induced_(kind == Subgraph::kInduced),
        direction_(induced_ ? Direction::kOut : spec.rules.direction),
        result_(result) {}

  void Run(Checkpoint checkpoint) {
    ChooseRows(checkpoint);
    const SubgraphView subgraph{.filter = spec_.rules.filter.OnHost(),
                                .reached = reached_.table(),
                                .scanned = (induced_ ? reached_ : scanned_).table(),
                                .undirected = graph_.info().undirected,
                                .incoming = direction_ == Direction::kIn};
    const Tuning& tuning = graph_.scheduler().tuning();
    const uint64_t edges = std::reduce(degrees_.begin(), degrees_.end());
    if (graph_.topology().host() != nullptr && edges <= tuning.small_query_edges)
      return ListOnHost(subgraph);

    // Each job sends the tables to the devices, so it is no smaller than they are.
    result_.work.on_host = false;
    const uint64_t job_edges = std::max(tuning.edges_per_job, subgraph.reached.size());
    for (size_t done = 0; done < rows_.size() && !full_; checkpoint()) {
      done += ListOnDevices(subgraph, done, job_edges);
    }
  }

 private:
  // Leaves in rows_ the vertices whose rows are read, ascending, and their degrees in degrees_.
  void ChooseRows(Checkpoint checkpoint) {
    graph_.Find(result_.vertices, rows_);
    reached_.Assign(rows_, rows_.size());
    if (!induced_) {
      const size_t expanded = std::min<size_t>(result_.work.push_levels + result_.work.pull_levels,
                                               result_.level_sizes.size());
      rows_.resize(std::reduce(result_.level_sizes.data(), result_.level_sizes.data() + expanded));
    }
    std::ranges::sort(rows_);
    ArcReader reader(graph_.topology(), {}, kNoColumn, checkpoint);
    const std::span<const uint64_t> degrees = reader.Degrees(rows_, direction_);
    degrees_.assign(degrees.begin(), degrees.end());

    const EdgeFilter filter = spec_.rules.filter.OnHost();
    size_t kept = 0;
    uint64_t budget = spec_.rules.max_edges;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (!induced_ && filter.StopsAt(ListedDegrees{degrees}, i) && !Holds(spec_.sources, rows_[i]))
        continue;
      if (degrees_[i] > budget) {
        result_.truncated = true;
        break;
      }
      budget -= degrees_[i];
      rows_[kept] = rows_[i];
      degrees_[kept++] = degrees_[i];
    }
    rows_.resize(kept);
    degrees_.resize(kept);
    if (!induced_) scanned_.Assign(rows_, rows_.size());
  }

  void ListOnHost(const SubgraphView& subgraph) {
    for (const Vertex vertex : rows_) {
      const auto [edges, row] = graph_.topology().host()->Along(direction_)[vertex];
      subgraph.ForEachEdge(edges, row, vertex, [&](SubgraphEdge edge) { Add(edge); });
    }
  }

  // Lists rows from `first` on, until they have `job_edges` edges. Returns how many rows that was.
  size_t ListOnDevices(const SubgraphView& subgraph, size_t first, uint64_t job_edges) {
    Array<uint64_t> offsets(1, 0);
    for (size_t i = first; i < rows_.size() && offsets.back() < job_edges; ++i) {
      offsets.push_back(offsets.back() + degrees_[i]);
    }
    const SortedVertices vertices = std::span(rows_).subspan(first, offsets.size() - 1);
    Array<SubgraphEdge> edges(offsets.back());
    CompiledFilter filter = spec_.rules.filter;
    filter.avoid = {};  // The search has reached none of those.
    std::vector<IndexRange> written(graph_.ownership().ranks());
    graph_.scheduler().Run(ListEdges{graph_.topology().shards(), direction_, filter, subgraph,
                                     vertices, offsets, edges, written});
    for (const IndexRange part : written) {
      for (size_t i = part.begin; i < part.end; ++i) Add(edges[i]);
    }
    return vertices.size();
  }

  void Add(SubgraphEdge edge) {
    full_ = result_.edge_source_storage.labels.size() == spec_.max_results;
    result_.truncated |= full_;
    if (full_) return;
    result_.edge_source_storage.labels.push_back(graph_.topology().LabelOf(edge.from));
    result_.edge_target_storage.labels.push_back(graph_.topology().LabelOf(edge.to));
    if (graph_.traits().typed()) result_.edge_types.push_back(edge.type);
  }

  const Graph& graph_;
  const SearchSpec& spec_;
  const bool induced_;
  const Direction direction_;
  BfsResult& result_;

  Array<Vertex> rows_;
  Array<uint64_t> degrees_;
  VertexHashSet reached_;
  VertexHashSet scanned_;
  bool full_ = false;  // An edge was left out for max_results.
};

}  // namespace

void ListSubgraph(const Graph& graph, const SearchSpec& spec, Subgraph kind, BfsResult& result,
                  Checkpoint checkpoint) {
  Lister(graph, spec, kind, result).Run(checkpoint);
  result.edge_sources = result.edge_source_storage.Resolve(graph.ids());
  result.edge_targets = result.edge_target_storage.Resolve(graph.ids());
}

}  // namespace hopwave
