#include "engine/catalog/batch_plan.h"

#include "base/fail.h"
#include "base/text.h"
#include "graph/spellings.h"
#include "graph/type_collector.h"

namespace hopwave {
namespace {

void CheckBatch(const Graph& graph, const EdgeBatch& batch) {
  const auto refuse = [&](const char* graph_is, const char* batch_is, const char* remedy) {
    Fail(ErrorCode::kInvalidArgument, "graph {} {}, but {}; {}", Quote(graph.name()), graph_is,
         batch_is, remedy);
  };
  const EdgeTraits& traits = graph.traits();
  if (!traits.undirected && (batch.add.undirected || batch.remove.undirected)) {
    refuse("is directed", "the batch is undirected", "list each edge both ways round");
  }
  for (const IdMap* ids : {&batch.add.ids, &batch.remove.ids, &batch.remove_vertices}) {
    for (uint32_t i = 0; ids->has_string_ids() && i < ids->size(); ++i) {
      const VertexId id = ids->IdAt(Position{i});
      if (!graph.ids().Find(id)) RefuseOtherSpelling(graph.ids(), id);
    }
  }
  if (graph.info().arcs == 0) return;
  if (!traits.typed() && !(batch.add.types.empty() && batch.remove.types.empty())) {
    refuse("has no edge types", "the batch has", "leave them out, or load the graph with types");
  }
  if (batch.add.chunks.entries() == 0) return;
  if (traits.typed() && batch.add.types.empty()) {
    refuse("has edge types", "the edges to add have none", "give each a type");
  }
  if (traits.weighted && batch.add.weights.empty()) {
    refuse("has weights", "the edges to add have none", "give each a weight");
  }
  if (!traits.weighted && !batch.add.weights.empty()) {
    refuse("has no weights", "the edges to add have",
           "leave them out, or load the graph with weights");
  }
}

// But for new texts.
EdgeTraits TraitsAfter(const Graph& graph, const EdgeBatch& batch) {
  CheckBatch(graph, batch);
  const EdgeList& added = batch.add;
  EdgeTraits traits = graph.traits();
  if (SetsTraits(graph, batch)) {
    if (!added.edge_columns.empty()) traits.edge_columns.clear();
    for (const TypedColumn& column : added.edge_columns) traits.edge_columns.push_back(column.type);
    traits.weighted = !added.weights.empty();
    traits.deduplicated |= traits.undirected && !traits.weighted && traits.edge_columns.empty();
    traits.type_names.clear();
  }
  if (added.types.empty()) return traits;
  TypeCollector types(traits.type_names);
  for (const std::string& name : added.type_names) types.Number(name);
  traits.type_names = types.names();
  return traits;
}

const EdgeList& RemovalsThatCanMatch(const Graph& graph, const EdgeBatch& batch) {
  static const EdgeList none;
  return graph.info().arcs > 0 ? batch.remove : none;
}

}  // namespace

BatchPlan::BatchPlan(const Graph& graph, const EdgeBatch& batch)
    : traits(TraitsAfter(graph, batch)),
      columns(graph.name(), traits.edge_columns, batch.add, RemovalsThatCanMatch(graph, batch)),
      arrivals(graph.ids().Lacking(batch.add.ids)),
      ids(graph.ids().Appended(arrivals)) {
  traits.edge_columns = columns.types();
}

}  // namespace hopwave
