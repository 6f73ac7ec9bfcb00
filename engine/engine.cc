#include "engine/engine.h"

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/index/index.h"
#include "engine/runtime/remote/chunk_store.h"

namespace hopwave {

Engine::Engine(std::vector<Rank> ranks, const Tuning& tuning)
    : scheduler_(std::make_shared<Scheduler>(std::move(ranks), tuning)),
      chunk_store_(OpenChunkStore(scheduler_)),
      catalog_(scheduler_) {}

std::shared_ptr<const Graph> Engine::Load(const std::string& name, EdgeList edges,
                                          const LoadOptions& options, Checkpoint checkpoint) {
  Catalog::Loading load(catalog_, name, options);
  return Load(load, std::move(edges), checkpoint);
}

std::shared_ptr<const Graph> Engine::Load(Catalog::Loading& load, EdgeList edges,
                                          Checkpoint checkpoint) {
  try {
    RequireRoomToShard(*scheduler_, edges, load.options());
  } catch (const Error&) {
    for (const auto& [name, graph] : catalog_.List()) DropUnaskedIndex(*graph);
    RequireRoomToShard(*scheduler_, edges, load.options());
  }

  edges.undirected |= load.options().undirected;
  const VertexValues values = std::move(edges.vertex_values);
  auto topology = std::make_shared<Topology>(scheduler_, std::move(edges),
                                             load.options().deduplicate, checkpoint);
  return catalog_.Publish(load, std::move(topology), values, checkpoint);
}

BatchResult Engine::ChangeEdges(const std::string& name, EdgeBatch batch, Stage stage,
                                Checkpoint checkpoint) {
  return catalog_.Revise(name, stage, std::move(batch), checkpoint);
}

std::shared_ptr<Features> Engine::NewFeatures(const Graph& graph, const std::string& name,
                                              const TensorView& rows) {
  CheckFeatures(name, rows, graph.info().vertices);
  return std::make_shared<Features>(graph.topology(), rows.dtype, rows.shape, NeverStop);
}

Written<const Features> Engine::PutRows(const Graph& graph, const std::string& name,
                                        std::span<const Vertex> vertices, const TensorView& rows,
                                        bool replace, Lifetime lifetime, Checkpoint checkpoint) {
  CheckRowForEach(vertices.size(), rows);
  const bool exists = graph.features().TryFind(name) != nullptr;
  const bool temporary = lifetime == Lifetime::kTemporary;
  if (replace || !exists || temporary) {
    Array<Vertex> distinct(vertices.begin(), vertices.end());
    SortDistinct(distinct);
    if (distinct.size() == graph.info().vertices) {
      TensorView whole = rows;
      if (whole.rank() > 0) whole.shape.front() = std::ssize(distinct);
      std::shared_ptr<Features> features = NewFeatures(graph, name, whole);
      // Only an update settles repeats, and it takes all its rows in one job.
      distinct.size() == vertices.size() ? features->Fill(vertices, rows, checkpoint)
                                         : features->Update(vertices, rows, checkpoint);
      return catalog_.PutFeatures(graph, name, std::move(features), checkpoint, lifetime);
    }
    if (temporary) {
      Fail(ErrorCode::kInvalidArgument, "`temporary` is for a whole matrix, not for some rows");
    }
    if (!exists) {
      Fail(ErrorCode::kNotFound,
           "the graph has no features named {}, and these rows lack {} of its {} vertices; give a "
           "new matrix a row for each",
           Quote(name), graph.info().vertices - distinct.size(), graph.info().vertices);
    }
  }
  return catalog_.UpdateFeatures(graph, name, vertices, rows, checkpoint);
}

}  // namespace hopwave
