#include "engine/neighborhood/guests.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/fail.h"
#include "engine/resident/edge_columns.h"
#include "graph/names.h"

namespace hopwave {
namespace {

void CheckOneForEach(const char* what, size_t given, size_t edges, bool has) {
  if (given == (has ? edges : 0)) return;
  Fail(ErrorCode::kInvalidArgument, "there are {} new edges and {} {}; give {}", edges, given, what,
       has ? "one for each" : "none, since the graph has none");
}

template <typename Id>
Array<Id> Ascending(const std::set<Id>& ids) {
  return {ids.begin(), ids.end()};
}

}  // namespace

Guests::Guests(const Graph& graph, const GuestList& list, Checkpoint checkpoint)
    : graph_(graph),
      first_(graph.ownership().padded_vertices()),
      types_(graph.traits().edge_columns) {
  CheckOneForEach("targets", SizeOf(list.targets), SizeOf(list.sources), true);
  Admit(list);
  std::array<Array<Vertex>, 2> ends;
  Find(list.sources, ends[0]);
  Find(list.targets, ends[1]);
  for (size_t i = 0; i < ends[0].size(); ++i) ends_.push_back({ends[0][i], ends[1][i]});
  TakeColumns(list, checkpoint);
  TakeTypesAndWeights(list);
  for (const uint32_t edge : DistinctEdges(checkpoint)) {
    const auto [from, to] = ends_[edge];
    arcs_[from][static_cast<size_t>(Side::kOut)].push_back(edge);
    if (graph.info().undirected && from == to) continue;
    arcs_[to][static_cast<size_t>(graph.info().undirected ? Side::kOut : Side::kIn)].push_back(
        edge);
  }
  for (const GuestList::Rows& rows : list.rows) TakeRows(rows);
}

void Guests::Admit(const GuestList& list) {
  std::vector<IdColumn> named = {list.sources, list.targets};
  for (const GuestList::Rows& rows : list.rows) named.push_back(rows.vertices);
  std::set<int64_t> integers;
  std::set<std::string> texts;
  for (const IdColumn& ids : named) {
    for (size_t i = 0; i < SizeOf(ids); ++i) {
      const VertexId id = IdAt(ids, i);
      if (graph_.ids().Find(id)) continue;
      const auto* const text = std::get_if<std::string_view>(&id);
      const std::optional<int64_t> integer =
          text != nullptr ? ParseIntegerId(*text) : std::get<int64_t>(id);
      if (graph_.ids().has_string_ids() && (text == nullptr || !text->empty())) {
        CheckText(
            "id",
            *texts.insert(text != nullptr ? std::string(*text) : std::to_string(*integer)).first,
            kMaxIdBytes);
      } else if (integer) {
        integers.insert(*integer);
      } else {
        Fail(ErrorCode::kInvalidArgument, "{} cannot be a vertex of graph {}, whose ids are {}",
             QuoteId(id), Quote(graph_.name()),
             graph_.ids().has_string_ids() ? "not empty" : "integers");
      }
    }
  }
  if (!texts.empty())
    arrivals_ = IdMap::Strings(Array<std::string_view>(texts.begin(), texts.end()));
  if (!integers.empty()) arrivals_ = IdMap::Integers(Ascending(integers));
}

void Guests::TakeColumns(const GuestList& list, Checkpoint checkpoint) {
  cells_.assign(types_.size() + 1, Array<Cell>(ends_.size(), kMissingCell));
  for (const ColumnValues& values : list.columns) {
    const EdgeColumn column = FindEdgeColumn(graph_, values.name, checkpoint);
    if (!column.by_type.empty() || column.index == types_.size()) {
      Fail(ErrorCode::kInvalidArgument, "give the new edges' {} apart from their columns",
           Quote(values.name));
    }
    CheckOneForEach("values", values.size(), ends_.size(), true);
    ColumnCollector collector({values.name, values.kind}, nullptr);
    collector.AddAll(values);
    const TypedColumn given = std::move(collector).Finish();
    const ColumnUnion both(*column.type, given.type);
    // A filter's ranges are of the texts that the graph has.
    if (column.type->kind == ColumnKind::kText &&
        both.type().text_count() > column.type->text_count()) {
      Fail(ErrorCode::kInvalidArgument,
           "no edge has {} in the column {}, and only a batch can bring a text",
           Quote(both.type().TextOf(column.type->text_count())), Quote(values.name));
    }
    types_[column.index] = both.type();
    for (Cell* next = cells_[column.index].data();
         const ChunkView<Cell>& chunk : given.cells.views()) {
      next = std::transform(chunk.begin(), chunk.end(), next,
                            [&](Cell cell) { return both.FromAdded(cell); });
    }
  }
}

void Guests::TakeTypesAndWeights(const GuestList& list) {
  CheckOneForEach("types", list.types.size(), ends_.size(), graph_.traits().typed());
  CheckOneForEach("weights", list.weights.size(), ends_.size(), graph_.traits().weighted);
  edge_types_.assign(ends_.size(), 0);
  std::ranges::transform(list.types, edge_types_.begin(),
                         [&](const std::string& name) { return FindEdgeType(graph_, name); });
  std::ranges::transform(list.weights, cells_.back().begin(), CellOf);
  if (!list.weights.empty() && std::ranges::count(cells_.back(), kMissingCell) > 0) {
    Fail(ErrorCode::kInvalidArgument, "a new edge's weight is NaN; give it a number");
  }
}

// Those that a batch would not have skipped as repeats.
Array<uint32_t> Guests::DistinctEdges(Checkpoint checkpoint) const {
  Array<uint32_t> kept;
  std::set<std::vector<Cell>> seen;
  for (uint32_t edge = 0; edge < ends_.size(); ++edge) {
    if (graph_.traits().deduplicated) {
      std::vector<Cell> key = {ends_[edge].from, ends_[edge].to, edge_types_[edge]};
      if (graph_.info().undirected && key[0] > key[1]) std::swap(key[0], key[1]);
      for (size_t column = 0; column < types_.size(); ++column) key.push_back(cells_[column][edge]);
      if (!seen.insert(key).second || IsInGraph(edge, checkpoint)) continue;
    }
    kept.push_back(edge);
  }
  return kept;
}

bool Guests::IsInGraph(uint32_t edge, Checkpoint checkpoint) const {
  const auto [from, to] = ends_[edge];
  if (IsNew(from) || IsNew(to)) return false;
  ArcReader reader(graph_.topology(), {}, kNoColumn, checkpoint);
  const ArcQuestion question{from, PlaceOf(to), edge_types_[edge], edge_types_[edge]};
  Array<ArcName> alike;
  for (const ListedArc& arc :
       reader.List({&question, 1}, reader.Find({&question, 1}, Side::kOut), Side::kOut)) {
    alike.push_back({arc.index, from, edge_types_[edge], Side::kOut});
  }
  for (uint32_t column = 0; column < types_.size(); ++column) {
    const Array<Cell> cells = reader.CellsOf(alike, column);
    size_t kept = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == cells_[column][edge]) alike[kept++] = alike[i];
    }
    alike.resize(kept);
  }
  return !alike.empty();
}

void Guests::TakeRows(const GuestList::Rows& given) {
  graph_.features().Find(given.features)->CheckRows(given.rows);
  CheckRowForEach(SizeOf(given.vertices), given.rows);
  Array<Vertex> vertices;
  Find(given.vertices, vertices);
  Matrix& matrix = rows_[given.features] = {Tensor::CopyOf(given.rows)};
  for (size_t i = 0; i < vertices.size(); ++i) matrix.row_of[vertices[i]] = i;
}

Array<Vertex> Guests::AllVertices() const {
  Array<Vertex> all(graph_.topology().vertices().begin(), graph_.topology().vertices().end());
  for (uint32_t i = 0; i < arrivals_.size(); ++i) all.push_back(first_ + i);
  return all;
}

void Guests::Find(const IdColumn& ids, Array<Vertex>& vertices) const {
  vertices.resize(vertices.size() + SizeOf(ids));
  const std::span found = std::span(vertices).last(SizeOf(ids));
  graph_.topology().FindEach(ids, 0, found);
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i] != kNoVertex) continue;
    const std::optional<Position> arrival = arrivals_.Find(IdAt(ids, i));
    if (!arrival) graph_.FailUnknown(IdAt(ids, i));
    found[i] = first_ + IndexOf(*arrival);
  }
}

VertexId Guests::IdOf(Vertex vertex) const {
  return IsNew(vertex) ? arrivals_.IdAt(Position{vertex - first_}) : graph_.topology().IdOf(vertex);
}

Place Guests::PlaceOf(Vertex vertex) const {
  return IsNew(vertex) ? Place{graph_.ids().size() + (vertex - first_)}
                       : graph_.ownership().PlaceOf(vertex);
}

uint64_t Guests::KeyOf(Vertex vertex) const {
  const IdMap& ids = graph_.ids();
  if (!ids.has_string_ids()) return std::get<int64_t>(IdOf(vertex));
  const uint32_t position =
      IsNew(vertex) ? IndexOf(PlaceOf(vertex)) : graph_.topology().LabelOf(vertex);
  return position - (std::ranges::lower_bound(ids.removed(), position) - ids.removed().begin());
}

size_t Guests::CountArcs(Vertex vertex, Side side) const {
  const auto found = arcs_.find(vertex);
  return found != arcs_.end() ? found->second[static_cast<size_t>(side)].size() : 0;
}

std::vector<ListedArc> Guests::ArcsOf(Vertex vertex, Side side, const EdgeFilter& filter,
                                      uint32_t column) const {
  const auto found = arcs_.find(vertex);
  if (found == arcs_.end()) return {};
  std::vector<const Cell*> own(cells_.size());

  std::vector<ListedArc> listed;
  for (const uint32_t edge : found->second[static_cast<size_t>(side)]) {
    const Vertex other = ends_[edge].from == vertex ? ends_[edge].to : ends_[edge].from;
    // As arrays of one arc.
    for (size_t i = 0; i < own.size(); ++i) own[i] = &cells_[i][edge];

    const ArcArrays arrays{.neighbors = &other, .types = &edge_types_[edge], .columns = own.data()};
    if (Cross(arrays, 0, filter) == kNoVertex) continue;
    listed.push_back(
        {column != kNoColumn ? *own[column] : 0, kGuestArc | edge, other, edge_types_[edge]});
  }
  return listed;
}

Array<Cell> Guests::CellsOf(std::span<const ArcName> arcs, uint32_t column,
                            Checkpoint checkpoint) const {
  const ArcReader reader(graph_.topology(), {}, kNoColumn, checkpoint);
  if (ends_.empty()) return reader.CellsOf(arcs, column);
  const auto is_stored = [](ArcName arc) { return (arc.index & kGuestArc) == 0; };
  Array<ArcName> stored;
  std::ranges::copy_if(arcs, std::back_inserter(stored), is_stored);
  const Array<Cell> read = reader.CellsOf(stored, column);
  Array<Cell> cells;
  for (const Cell* next = read.data(); const ArcName arc : arcs) {
    cells.push_back(is_stored(arc) ? *next++ : cells_[column][arc.index ^ kGuestArc]);
  }
  return cells;
}

void Guests::ReadRows(const std::string& name, std::span<const Vertex> vertices,
                      std::span<std::byte> bytes, Checkpoint checkpoint) const {
  const auto features = graph_.features().Find(name);
  if (!Changes(name)) {
    features->CheckPresent(name, vertices);
    return features->ReadInto(vertices, bytes, checkpoint);
  }
  const Matrix none;
  const Matrix& given = rows_.contains(name) ? rows_.at(name) : none;
  const auto is_stored = [&](Vertex one) { return !IsNew(one) && !given.row_of.contains(one); };
  Array<Vertex> stored;
  std::ranges::copy_if(vertices, std::back_inserter(stored), is_stored);
  features->CheckPresent(name, stored);
  const size_t row_bytes = features->matrix().row_bytes();
  features->ReadInto(stored, bytes, checkpoint);
  // The stored rows spread out from the back, and the others go between them.
  for (size_t i = vertices.size(), left = stored.size(); i > left;) {
    std::byte* const row = &bytes[--i * row_bytes];
    if (is_stored(vertices[i])) {
      std::memcpy(row, &bytes[--left * row_bytes], row_bytes);
    } else if (const auto found = given.row_of.find(vertices[i]); found != given.row_of.end()) {
      std::memcpy(row, &given.rows.bytes[found->second * row_bytes], row_bytes);
    } else {
      std::memset(row, 0, row_bytes);
    }
  }
}

}  // namespace hopwave
