// Writes of features, sets and vertex columns, which follow a version to the one in its place.

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/catalog/catalog_entry.h"
#include "graph/names.h"

namespace hopwave {
namespace {

// The rows of `values` but for those whose entry in `rows` is kNoVertex.
Tensor RowsOfVertices(const TensorView& values, std::span<const Vertex> rows) {
  Shape shape = values.shape;
  shape.front() -= std::ranges::count(rows, kNoVertex);
  Tensor kept(values.dtype, shape);
  Tensor storage;
  const std::span<const std::byte> all = RowMajorBytes(values, storage);
  const size_t width = all.size() / rows.size();
  auto out = kept.bytes.begin();
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNoVertex) out = std::ranges::copy(all.subspan(i * width, width), out).out;
  }
  return kept;
}

}  // namespace

// The right to change a graph's features and vertex sets.
struct Catalog::Turn {
  // Whether its version numbers the vertices as `other` does.
  bool Numbers(const Graph& other) const {
    return graph->topology().numbering() == other.topology().numbering();
  }

  Visit entry;
  UpdateLock::Hold hold;
  Stage stage;
  std::shared_ptr<const Graph> graph;  // The caller's, or the one in its place.
  GraphStore* store;                   // Null if there is no state directory.
};

Catalog::Turn Catalog::TakeTurn(const Graph& graph, Checkpoint checkpoint) {
  Visit entry = EnterKnown(graph.name(), Stage::kActive);
  UpdateLock::Hold hold = entry->Lock(checkpoint);
  const std::optional<Stage> stage = graph.succession_->stage;
  if (!stage || !entry->at(*stage).graph) {
    Fail(ErrorCode::kNotFound, "version {} of graph {} was removed during the call",
         graph.version(), Quote(graph.name()));
  }
  std::shared_ptr<const Graph> latest = entry->at(*stage).graph;
  GraphStore* const store = entry->store ? &*entry->store : nullptr;
  return {std::move(entry), std::move(hold), *stage, std::move(latest), store};
}

// Puts a copy with other items in the place of the turn's version. It keeps its number.
std::shared_ptr<const Graph> Catalog::Amend(const Turn& turn,
                                            absl::FunctionRef<void(Items&)> change) {
  const auto amended = std::make_shared<Graph>(*turn.graph);
  change(amended->items_);
  Replace(*turn.entry, turn.stage, amended);
  return amended;
}

Written<const Features> Catalog::PutFeatures(const Graph& graph, const std::string& name,
                                             std::shared_ptr<Features> features,
                                             Checkpoint checkpoint, Lifetime lifetime) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (lifetime == Lifetime::kTemporary) turn.entry->RefuseToShadow(turn.stage, name);
  if (!turn.Numbers(graph)) features = Heir(graph, *turn.graph, checkpoint).Carry(*features);
  features->serial = ++turn.entry->last_serial;
  features->lifetime = lifetime;
  if (turn.store != nullptr && lifetime == Lifetime::kDurable) {
    turn.store->Put(*turn.graph, turn.stage, name, *features, checkpoint);
  }
  return {features, Amend(turn, [&](Items& items) { items.features.Put(name, features); })};
}

Written<const Features> Catalog::UpdateFeatures(const Graph& graph, const std::string& name,
                                                std::span<const Vertex> vertices,
                                                const TensorView& values, Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  const std::shared_ptr<Features> features = turn.graph->features().Find(name);
  features->CheckRows(values);
  CheckRowForEach(vertices.size(), values);

  const Heir heir(graph, *turn.graph, checkpoint);
  Array<Vertex> rows(vertices.begin(), vertices.end());
  for (Vertex& row : rows) row = heir.Translate(row);
  std::optional<Tensor> kept;  // A row goes with a vertex that a reload has dropped.
  if (std::ranges::count(rows, kNoVertex) > 0) kept = RowsOfVertices(values, rows);
  std::erase(rows, kNoVertex);
  const TensorView update = kept ? kept->view() : values;

  features->Update(rows, update, checkpoint, [&] {
    if (turn.store != nullptr) turn.store->LogUpdate(*turn.graph, turn.stage, name, rows, update);
  });
  if (turn.store != nullptr && turn.store->HasLongLog(turn.stage, {FileKind::kMatrix, name})) {
    // If this fails, the update is in the log, and the next one tries again.
    Attempt([&] { turn.store->Put(*turn.graph, turn.stage, name, *features, NeverStop); });
  }
  return {features, turn.graph};
}

std::shared_ptr<const Graph> Catalog::DropFeatures(const Graph& graph, const std::string& name,
                                                   Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.store != nullptr) turn.store->Drop(turn.stage, {FileKind::kMatrix, name});
  return Amend(turn, [&](Items& items) { items.features.Remove(name); });
}

Written<const VertexSet> Catalog::PutVertexSet(const Graph& graph, const std::string& name,
                                               VertexSet set, Checkpoint checkpoint) {
  CheckName(name, "a vertex set");
  const Turn turn = TakeTurn(graph, checkpoint);
  const auto stored = &turn.graph->topology() == &graph.topology()
                          ? std::make_shared<VertexSet>(std::move(set))
                          : Heir(graph, *turn.graph, checkpoint).Carry(set);
  stored->serial = ++turn.entry->last_serial;
  if (turn.store != nullptr) {
    turn.store->Put(*turn.graph, turn.stage, name, *stored, checkpoint);
  }
  return {stored, Amend(turn, [&](Items& items) { items.vertex_sets.Put(name, stored); })};
}

std::shared_ptr<const Graph> Catalog::DropVertexSet(const Graph& graph, const std::string& name,
                                                    Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.store != nullptr) turn.store->Drop(turn.stage, {FileKind::kSet, name});
  return Amend(turn, [&](Items& items) { items.vertex_sets.Remove(name); });
}

std::shared_ptr<const Graph> Catalog::PutVertexColumn(
    const Graph& graph, const TypedColumn& values, std::optional<std::span<const Vertex>> vertices,
    Checkpoint checkpoint) {
  const std::span<const Vertex> whose = vertices.value_or(graph.topology().vertices());
  if (values.cells.entries() != whose.size()) {
    Fail(ErrorCode::kInvalidArgument, "there are {} values for {} vertices; give one for each",
         values.cells.entries(), whose.size());
  }
  const std::string& name = values.type.name;
  const Turn turn = TakeTurn(graph, checkpoint);
  const auto old = vertices ? turn.graph->vertex_columns().TryFind(name) : nullptr;
  StoredColumn given = Gathered(values);
  Array<Vertex> rows;
  const Heir heir(graph, *turn.graph, checkpoint);
  for (size_t i = 0; i < whose.size(); ++i) {
    const Vertex vertex = heir.Translate(whose[i]);
    if (vertex == kNoVertex) continue;
    given.cells[rows.size()] = given.cells[i];
    rows.push_back(vertex);
  }
  given.cells.resize(rows.size());

  auto column =
      old ? std::make_shared<VertexColumn>(*old) : std::make_shared<VertexColumn>(given.type);
  column->SetEach(rows, given.type, given.cells);
  // Texts that were overwritten would pile up.
  const std::span<const Vertex> all = turn.graph->topology().by_position();
  if (column->type.text_count() - column->type.sorted_texts() > std::ssize(all) / 4)
    column = column->Moved(all, all);
  column->serial = ++turn.entry->last_serial;
  if (turn.store != nullptr && old &&
      !turn.store->HasLongLog(turn.stage, {FileKind::kColumn, name})) {
    turn.store->LogUpdate(*turn.graph, turn.stage, *column, rows, given);
  } else if (turn.store != nullptr) {
    turn.store->Put(*turn.graph, turn.stage, name, *column, checkpoint);
  }
  return Amend(turn, [&](Items& items) { items.vertex_columns.Put(name, column); });
}

std::shared_ptr<const Graph> Catalog::DropVertexColumn(const Graph& graph, const std::string& name,
                                                       Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.store != nullptr) turn.store->Drop(turn.stage, {FileKind::kColumn, name});
  return Amend(turn, [&](Items& items) { items.vertex_columns.Remove(name); });
}

}  // namespace hopwave
