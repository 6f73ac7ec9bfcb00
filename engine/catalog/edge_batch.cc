#include "engine/catalog/edge_batch.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/catalog/batch_columns.h"
#include "engine/resident/resident_rows.h"
#include "graph/mirrors.h"
#include "graph/spellings.h"
#include "graph/type_collector.h"

namespace hopwave {
namespace {

// An edge of the batch, as an entry of one row.
struct Change {
  uint32_t row;
  uint32_t neighbor;
  EdgeType type;
  uint64_t arrival;  // Its index in its list.
  double weight;
  bool reversed = false;

  uint64_t key() const { return RowBlock::KeyOf(neighbor, type); }
};

// The edges of `list` that the layout has ids and types for, each in the row of its source.
Array<Change> ChangesIn(const EdgeList& list, const Layout& layout) {
  Array<uint32_t> places(list.ids.size());
  for (uint32_t i = 0; i < places.size(); ++i) {
    const std::optional<Position> position = layout.ids.Find(list.ids.IdAt(Position{i}));
    places[i] = position ? IndexOf(layout.place_of[IndexOf(*position)]) : kNoVertex;
  }
  std::map<std::string_view, EdgeType> known;
  for (const std::string& name : layout.traits.type_names) known.emplace(name, known.size());

  Array<Change> changes;
  changes.reserve(list.chunks.entries());
  for (size_t chunk = 0; chunk < list.chunks.size(); ++chunk) {
    const ChunkView<Edge> edges = list.chunks[chunk];
    const auto weights = list.weights.empty() ? ChunkView<double>() : list.weights[chunk];
    const auto types = list.types.empty() ? ChunkView<EdgeType>() : list.types[chunk];
    for (size_t i = 0; i < edges.size(); ++i) {
      Change change{places[edges[i].from], places[edges[i].to], 0, chunk * kEntriesPerChunk + i,
                    weights.empty() ? 0 : weights[i]};
      if (!types.empty()) {
        const auto type = known.find(list.type_names[types[i]]);
        if (type == known.end()) continue;
        change.type = type->second;
      }
      if (change.row != kNoVertex && change.neighbor != kNoVertex) changes.push_back(change);
    }
  }
  return changes;
}

// A list of changes as one side's rows see it, handed out row by row.
class RowChanges {
 public:
  RowChanges() = default;

  RowChanges(std::span<const Change> changes, const EdgeTraits& traits, Side side) {
    sorted_.reserve(changes.size() * (traits.undirected ? 2 : 1));
    for (Change change : changes) {
      if (traits.undirected && change.row != change.neighbor) {
        sorted_.push_back(change);
        if (traits.skew) sorted_.back().weight = -change.weight;
      }
      if (traits.undirected || side == Side::kIn) std::swap(change.row, change.neighbor);
      change.reversed = true;
      sorted_.push_back(change);
    }
    std::ranges::sort(sorted_, {},
                      [](const Change& c) { return std::tuple(c.row, c.key(), c.arrival); });
  }

  void DropMirrors(const BatchColumns& columns) {
    const auto compare_cells = [&](const Change& a, const Change& b) {
      const std::span<const Cell> left = columns.CellsOf(a.arrival);
      const std::span<const Cell> right = columns.CellsOf(b.arrival);
      return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(),
                                                    right.end());
    };
    auto kept = sorted_.begin();
    for (auto first = sorted_.begin(), last = first; first != sorted_.end(); first = last) {
      while (last != sorted_.end() && last->row == first->row && last->key() == first->key())
        ++last;
      for (const Change& change : WithoutMirrors(std::span<Change>(first, last), compare_cells))
        *kept++ = change;
    }
    sorted_.erase(kept, sorted_.end());
  }

  // Orders removals of the same edges by the cells that they are to match.
  void SortByCells(const BatchColumns& columns) {
    std::ranges::sort(sorted_, [&](const Change& a, const Change& b) {
      const auto order = std::pair(a.row, a.key()) <=> std::pair(b.row, b.key());
      return order != 0 ? order < 0
                        : std::ranges::lexicographical_compare(columns.CellsToMatch(a.arrival),
                                                               columns.CellsToMatch(b.arrival));
    });
  }

  std::span<const Change> all() const { return sorted_; }
  bool AnyBefore(uint32_t row) const {
    return taken_ < sorted_.size() && sorted_[taken_].row < row;
  }

  std::span<const Change> Take(uint32_t row) {
    const size_t first = taken_;
    while (AnyBefore(row + 1)) ++taken_;
    return all().subspan(first, taken_ - first);
  }

 private:
  Array<Change> sorted_;
  size_t taken_ = 0;
};

// The rows of the new version.
class RevisedRows final : public RowSource {
 public:
  RevisedRows(RowSource& old, const Layout& layout, const EdgeBatch& batch,
              const BatchColumns& columns, BatchResult& counts)
      : old_(old),
        columns_(columns),
        traits_(layout.traits),
        additions_(ChangesIn(batch.add, layout)),
        removals_(ChangesIn(batch.remove, layout)),
        ignored_bits_(batch.remove.types.empty() ? RowBlock::kTypeBits : 0),
        degrees_(layout.ids.size()),
        counts_(counts) {
    counts.missing = batch.remove.chunks.entries() - removals_.size();
  }

  std::span<const uint64_t> Open(Side side) override {
    side_ = side;
    next_place_ = 0;
    to_add_ = RowChanges(additions_, traits_, side);
    if (traits_.undirected && !traits_.deduplicated) to_add_.DropMirrors(columns_);
    to_remove_ = RowChanges(removals_, traits_, side);
    if (!columns_.matched().empty()) to_remove_.SortByCells(columns_);
    std::fill(std::ranges::copy(old_.Open(side), degrees_.begin()).out, degrees_.end(), 0);
    for (const Change& change : to_add_.all()) ++degrees_[change.row];
    return degrees_;
  }

  bool Next(RowBlock& block) override {
    if (next_place_ == degrees_.size()) return false;
    if (!old_.Next(block)) {
      block = {next_place_, Array<uint64_t>(degrees_.size() - next_place_ + 1, 0)};
    }
    next_place_ = block.end_place();
    columns_.Renumber(block.cells);
    if (!to_add_.AnyBefore(next_place_) && !to_remove_.AnyBefore(next_place_)) return true;

    std::swap(block, before_);
    block.first_place = before_.first_place;
    block.offsets.assign(1, 0);
    block.neighbors.clear();
    block.types.clear();
    block.weights.clear();
    block.cells.clear();
    for (uint32_t row = 0; row < before_.rows(); ++row) {
      Merge(block.first_place + row, {before_.offsets[row], before_.offsets[row + 1]}, block);
      block.offsets.push_back(block.neighbors.size());
    }
    return true;
  }

 private:
  void Keep(IndexRange entries, RowBlock& to) const {
    const auto append = [&](const auto& from, auto& array) {
      if (from.empty()) return;
      array.insert(array.end(), from.data() + entries.begin, from.data() + entries.end);
    };
    append(before_.neighbors, to.neighbors);
    append(before_.types, to.types);
    append(before_.weights, to.weights);
    const size_t width = traits_.edge_columns.size();
    const auto cells =
        std::span(before_.cells).subspan(entries.begin * width, entries.size() * width);
    to.cells.insert(to.cells.end(), cells.begin(), cells.end());
  }

  // Every edge is in two rows, but for an undirected loop, and is counted in one of them.
  uint64_t CountAt(uint32_t place, uint32_t neighbor) const {
    return (traits_.undirected ? place <= neighbor : side_ == Side::kOut) ? 1 : 0;
  }

  // Whether the row that is being filled ends with parallel edges, of which one is the same.
  bool IsRepeat(const Change& change, const RowBlock& to) const {
    const std::span<const Cell> cells = columns_.CellsOf(change.arrival);
    for (uint64_t end = to.neighbors.size();
         end > to.offsets.back() && to.KeyAt(end - 1) == change.key(); --end) {
      const auto other = std::span(to.cells).subspan((end - 1) * cells.size(), cells.size());
      if (std::ranges::equal(cells, other)) return true;
    }
    return false;
  }

  void Add(const Change& change, RowBlock& to) {
    if (traits_.deduplicated && IsRepeat(change, to)) return;
    counts_.added += CountAt(change.row, change.neighbor);
    to.neighbors.push_back(change.neighbor);
    if (traits_.typed()) to.types.push_back(change.type);
    if (traits_.HasWeights(side_)) to.weights.push_back(change.weight);
    std::ranges::copy(columns_.CellsOf(change.arrival), std::back_inserter(to.cells));
  }

  // By all that the removal names.
  std::strong_ordering Compare(const Change& removal, uint64_t entry) const {
    auto order = (removal.key() >> ignored_bits_) <=> (before_.KeyAt(entry) >> ignored_bits_);
    const std::span<const Cell> cells = columns_.CellsToMatch(removal.arrival);
    for (size_t i = 0; order == 0 && i < cells.size(); ++i) {
      order =
          cells[i] <=> before_.cells[entry * traits_.edge_columns.size() + columns_.matched()[i]];
    }
    return order;
  }

  void Merge(uint32_t place, IndexRange entries, RowBlock& to) {
    const std::span<const Change> additions = to_add_.Take(place);
    const std::span<const Change> removals = to_remove_.Take(place);
    if (additions.empty() && removals.empty()) return Keep(entries, to);

    for (const Change& change : removals) counts_.missing += CountAt(place, change.neighbor);
    auto addition = additions.begin();
    has_matched_.assign(removals.size(), 0);
    for (uint64_t entry = entries.begin; entry < entries.end; ++entry) {
      const uint64_t key = before_.KeyAt(entry);
      const uint64_t count = CountAt(place, before_.neighbors[entry]);
      for (; addition != additions.end() && addition->key() < key; ++addition) Add(*addition, to);
      const auto order = [&](const Change& removal) { return Compare(removal, entry); };
      const auto is_before = [&](const Change& removal) { return order(removal) < 0; };
      size_t next = std::ranges::partition_point(removals, is_before) - removals.begin();
      const auto matches = [&] { return next < removals.size() && order(removals[next]) == 0; };
      if (!matches()) {
        Keep({entry, entry + 1}, to);
        continue;
      }
      counts_.removed += count;
      for (; matches() && std::exchange(has_matched_[next], 1) == 0; ++next)
        counts_.missing -= count;
    }
    for (; addition != additions.end(); ++addition) Add(*addition, to);
  }

  RowSource& old_;
  const BatchColumns& columns_;
  EdgeTraits traits_;
  Array<Change> additions_;
  Array<Change> removals_;
  int ignored_bits_;  // Of a key, when it is matched with a removal's.
  Array<uint64_t> degrees_;
  BatchResult& counts_;

  Side side_ = Side::kOut;
  uint32_t next_place_ = 0;
  RowChanges to_add_;
  RowChanges to_remove_;
  RowBlock before_;
  Array<uint8_t> has_matched_;  // For each of a row's removals.
};

void CheckBatch(const Graph& graph, const EdgeBatch& batch) {
  const auto refuse = [&](const char* graph_is, const char* batch_is, const char* remedy) {
    Fail(ErrorCode::kInvalidArgument, "graph {} {}, but {}; {}", Quote(graph.name()), graph_is,
         batch_is, remedy);
  };
  const EdgeTraits& traits = graph.traits();
  if (!traits.undirected && (batch.add.undirected || batch.remove.undirected)) {
    refuse("is directed", "the batch is undirected", "list each edge both ways round");
  }
  for (const IdMap* ids : {&batch.add.ids, &batch.remove.ids}) {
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

Layout RevisedLayout(const Graph& graph, const EdgeList& added, const BatchColumns& columns) {
  Array<Label> labels(added.ids.size());
  for (uint32_t i = 0; i < labels.size(); ++i) labels[i] = added.ids.LabelAt(Position{i});
  IdStorage storage;
  Layout layout{graph.traits(), graph.ids().Extended(added.ids.Resolve(labels, storage))};

  layout.place_of = graph.topology().Places();
  layout.place_of.reserve(layout.ids.size());
  for (uint32_t i = graph.ids().size(); i < layout.ids.size(); ++i)
    layout.place_of.push_back(Place{i});

  layout.traits.edge_columns = columns.types();
  // A graph with no edges takes its cue from the first that it gets.
  if (graph.info().arcs == 0 && added.chunks.entries() > 0) {
    layout.traits.weighted = !added.weights.empty();
    layout.traits.deduplicated |=
        layout.traits.undirected && !layout.traits.weighted && columns.types().empty();
    layout.traits.type_names.clear();
  }
  TypeCollector types(layout.traits.type_names);
  for (const std::string& name : added.type_names) types.Number(name);
  if (!added.types.empty()) layout.traits.type_names = types.names();
  return layout;
}

}  // namespace

std::shared_ptr<const Topology> ApplyBatch(const Graph& graph, const EdgeBatch& batch,
                                           BatchResult& result, Checkpoint checkpoint) {
  CheckBatch(graph, batch);
  const BatchColumns columns(graph, batch.add, batch.remove);
  Layout layout = RevisedLayout(graph, batch.add, columns);
  result.new_vertices = layout.ids.size() - graph.ids().size();
  ResidentRows old_rows(graph.topology());
  RevisedRows rows(old_rows, layout, batch, columns, result);
  auto revised = std::make_shared<Topology>(graph.topology().shared_scheduler(), std::move(layout),
                                            rows, checkpoint);
  result.repeats = batch.add.chunks.entries() - result.added;
  return revised;
}

}  // namespace hopwave
