#include "engine/catalog/resolve.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <tuple>

#include "engine/traversal/arc_reader.h"
#include "graph/mirrors.h"

namespace hopwave {
namespace {

// One thing that a batch says about the edges between two vertices.
struct Mention {
  enum class Kind : uint8_t { kMeetsConditions, kLosesAnEnd, kRemoval, kAddition };

  auto order() const { return std::tuple(row, neighbor, kind, type, arrival); }

  Vertex row;  // The source, or of an undirected edge the end that has the shorter row.
  Place neighbor;
  Kind kind;
  bool reversed;  // Whether the row is the target's.
  EdgeType type;
  uint64_t arrival;  // Its index in its list.
  double weight;     // From the row to the neighbour.
};

// An edge's type and cells, or as much of those as a removal names.
using Signature = absl::InlinedVector<Cell, 4>;

class Resolver {
 public:
  Resolver(const Graph& graph, const EdgeBatch& batch, const BatchPlan& plan, BatchResult& counts,
           Checkpoint checkpoint)
      : graph_(graph),
        topology_(graph.topology()),
        batch_(batch),
        plan_(plan),
        counts_(counts),
        checkpoint_(checkpoint) {}

  Change Run() && {
    change_.arrivals = plan_.arrivals;
    const std::vector<std::string>& types = plan_.traits.type_names;
    change_.new_types.assign(types.begin() + std::ssize(graph_.traits().type_names), types.end());

    FilterCompiler compiler;
    const CompiledFilter filter =
        compiler.Compile(graph_, {.where = batch_.remove_where}, checkpoint_);
    ArcReader reader(topology_, filter, kNoColumn, checkpoint_);
    if (!batch_.remove_where.empty()) {
      for (const Edge ends : reader.AllAllowed()) Note(ends, Mention::Kind::kMeetsConditions);
    }
    NoteDepartures();
    if (graph_.info().arcs > 0) NoteList(batch_.remove, Mention::Kind::kRemoval);
    NoteList(batch_.add, Mention::Kind::kAddition);
    counts_.missing += batch_.remove.chunks.entries();
    std::ranges::sort(mentions_, {}, &Mention::order);
    checkpoint_();

    ReadMentioned(reader);
    size_t question = 0;
    uint64_t first_arc = 0;
    ForEachPair([&](std::span<Mention> mentions) {
      const uint64_t count = NeedsArcs(mentions) ? found_[question++].numbers.size() : 0;
      ResolvePair(mentions, {first_arc, first_arc + count});
      first_arc += count;
    });
    change_.columns = plan_.columns.Take(added_);
    counts_.added = change_.added.size();
    counts_.repeats = batch_.add.chunks.entries() - counts_.added;
    counts_.removed = change_.removed.size();
    counts_.removed_vertices = change_.departures.size();
    return std::move(change_);
  }

 private:
  // The ends are vertices.
  void Note(Edge ends, Mention::Kind kind, EdgeType type = 0, uint64_t arrival = 0,
            double weight = 0) {
    const Ownership& ownership = topology_.ownership();
    const bool reversed =
        graph_.traits().undirected && ownership.PlaceOf(ends.from) < ownership.PlaceOf(ends.to);
    if (reversed) std::swap(ends.from, ends.to);
    if (reversed && graph_.traits().skew) weight = -weight;
    mentions_.push_back(
        {ends.from, ownership.PlaceOf(ends.to), kind, reversed, type, arrival, weight});
  }

  void NoteDepartures() {
    const IdMap& ids = batch_.remove_vertices;
    Array<Vertex> vertices;
    for (uint32_t i = 0; i < ids.size(); ++i) {
      const std::optional<Position> position = graph_.ids().Find(ids.IdAt(Position{i}));
      if (!position) graph_.RefuseNameOfSet(ids.IdAt(Position{i}));
      if (position) change_.departures.push_back(IndexOf(*position));
      if (position) vertices.push_back(topology_.VertexAt(*position));
    }
    counts_.missing += ids.size() - vertices.size();
    std::ranges::sort(change_.departures);
    ArcReader reader(topology_, {}, kNoColumn, checkpoint_);
    for (const Side side : graph_.traits().sides()) {
      reader.AnyArc(vertices, side, [&](size_t i, const ListedArc& arc) {
        Note(side == Side::kOut ? Edge{vertices[i], arc.to} : Edge{arc.to, vertices[i]},
             Mention::Kind::kLosesAnEnd);
        return false;
      });
    }
  }

  // Leaves out the edges whose ends or types the graph lacks.
  void NoteList(const EdgeList& list, Mention::Kind kind) {
    Array<Vertex> vertices(list.ids.size());
    for (uint32_t i = 0; i < vertices.size(); ++i) {
      const std::optional<Position> position = plan_.ids.Find(list.ids.IdAt(Position{i}));
      vertices[i] = position ? IndexOf(*position) : kNoVertex;
    }
    // In a loop of their own, these lookups miss the cache together.
    for (Vertex& vertex : vertices)
      vertex = vertex != kNoVertex ? topology_.VertexAt(Position{vertex}) : vertex;
    absl::flat_hash_map<std::string_view, EdgeType> type_of;
    for (const std::string& name : plan_.traits.type_names) type_of.emplace(name, type_of.size());
    for (size_t chunk = 0; chunk < list.chunks.size(); ++chunk) {
      const ChunkView<Edge> edges = list.chunks[chunk];
      const auto weights = list.weights.empty() ? ChunkView<double>() : list.weights[chunk];
      const auto types = list.types.empty() ? ChunkView<EdgeType>() : list.types[chunk];
      for (size_t i = 0; i < edges.size(); ++i) {
        const Edge ends{vertices[edges[i].from], vertices[edges[i].to]};
        const auto type = types.empty() ? type_of.end() : type_of.find(list.type_names[types[i]]);
        if (ends.from == kNoVertex || ends.to == kNoVertex ||
            (!types.empty() && type == type_of.end()))
          continue;
        Note(ends, kind, types.empty() ? 0 : type->second, chunk * kEntriesPerChunk + i,
             weights.empty() ? 0 : weights[i]);
      }
    }
  }

  void ForEachPair(auto visit) {
    for (auto first = mentions_.begin(), last = first; first != mentions_.end(); first = last) {
      while (last != mentions_.end() && last->row == first->row &&
             last->neighbor == first->neighbor)
        ++last;
      visit(std::span(first, last));
    }
  }

  bool NeedsArcs(std::span<const Mention> mentions) const {
    return mentions.front().kind != Mention::Kind::kAddition || plan_.traits.deduplicated;
  }

  void ReadMentioned(ArcReader& reader) {
    Array<ArcQuestion> questions;
    ForEachPair([&](std::span<const Mention> mentions) {
      if (NeedsArcs(mentions))
        questions.push_back({mentions[0].row, mentions[0].neighbor, 0, UINT16_MAX});
    });
    found_ = reader.Find(questions, Side::kOut);
    arcs_ = reader.List(questions, found_, Side::kOut);

    Array<ArcName> names;
    for (size_t i = 0; i < questions.size(); ++i) {
      for (uint64_t left = found_[i].numbers.size(); left > 0; --left) {
        names.push_back({arcs_[names.size()].index, questions[i].vertex, 0, Side::kOut});
      }
    }
    cells_.resize(plan_.traits.edge_columns.size());
    for (uint32_t column = 0; column < cells_.size(); ++column) {
      const bool needed = (plan_.traits.deduplicated && !batch_.add.chunks.empty()) ||
                          std::ranges::count(plan_.columns.matched(), column) > 0;
      if (needed) cells_[column] = reader.CellsOf(names, column);
    }
  }

  // `arcs` are those that the pair has now.
  void ResolvePair(std::span<Mention> mentions, ArcRange arcs) {
    const auto first_of = [&](Mention::Kind kind) {
      return std::ranges::lower_bound(mentions, kind, {}, &Mention::kind);
    };
    const std::span additions(first_of(Mention::Kind::kAddition), mentions.end());
    const std::span removals(first_of(Mention::Kind::kRemoval), additions.begin());
    const bool loses_an_end = first_of(Mention::Kind::kLosesAnEnd) != removals.begin();
    const bool has_conditions = mentions.front().kind == Mention::Kind::kMeetsConditions;
    const Mention& pair = mentions.front();
    if (arcs.size() == 0 && additions.size() <= 1) {
      if (!additions.empty()) Add(additions.front());
      return;
    }

    const bool names_types = !batch_.remove.types.empty();
    absl::flat_hash_map<Signature, uint64_t> unmatched;
    for (const Mention& removal : removals) {
      ++unmatched[SignatureOf(removal.type, plan_.columns.CellsToMatch(removal.arrival))];
    }
    absl::flat_hash_set<Signature> present;
    uint32_t nth = 0;
    for (uint64_t arc = arcs.begin; arc < arcs.end; ++arc, ++nth) {
      const uint32_t type = arcs_[arc].type;
      if (arc > arcs.begin && type != arcs_[arc - 1].type) nth = 0;
      Signature named = {names_types ? type : 0};
      for (const size_t column : plan_.columns.matched()) named.push_back(cells_[column][arc]);
      const auto match = unmatched.find(named);
      if (match != unmatched.end()) counts_.missing -= std::exchange(match->second, 0);

      if (match != unmatched.end() || loses_an_end ||
          (has_conditions && arcs_[arc].to != kNoVertex)) {
        change_.removed.push_back({EndsOf(pair), type, nth});
      } else if (plan_.traits.deduplicated && !additions.empty()) {
        Signature whole = {type};
        for (const Array<Cell>& column : cells_) whole.push_back(column[arc]);
        present.insert(std::move(whole));
      }
    }
    AddAll(additions, present);
  }

  void AddAll(std::span<Mention> additions, absl::flat_hash_set<Signature>& present) {
    const BatchColumns& columns = plan_.columns;
    const auto compare_cells = [&](const Mention& a, const Mention& b) {
      const std::span<const Cell> left = columns.CellsOf(a.arrival);
      const std::span<const Cell> right = columns.CellsOf(b.arrival);
      return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(),
                                                    right.end());
    };
    const bool deduplicated = plan_.traits.deduplicated;
    for (auto first = additions.begin(), last = first; first != additions.end(); first = last) {
      while (last != additions.end() && last->type == first->type) ++last;
      std::span<Mention> parallel(first, last);
      if (plan_.traits.undirected && !deduplicated)
        parallel = WithoutMirrors(parallel, compare_cells);
      for (const Mention& addition : parallel) {
        if (!deduplicated ||
            present.insert(SignatureOf(addition.type, columns.CellsOf(addition.arrival))).second) {
          Add(addition);
        }
      }
    }
  }

  void Add(const Mention& addition) {
    added_.push_back(addition.arrival);
    change_.added.push_back(EndsOf(addition));
    if (plan_.traits.typed()) change_.types.push_back(addition.type);
    if (plan_.traits.weighted) change_.weights.push_back(addition.weight);
  }

  static Signature SignatureOf(EdgeType type, std::span<const Cell> cells) {
    Signature signature = {type};
    signature.insert(signature.end(), cells.begin(), cells.end());
    return signature;
  }

  // As vertices, which Resolve() then turns into positions.
  Edge EndsOf(const Mention& mention) const {
    return {mention.row, topology_.ownership().VertexAt(mention.neighbor)};
  }

  const Graph& graph_;
  const Topology& topology_;
  const EdgeBatch& batch_;
  const BatchPlan& plan_;
  BatchResult& counts_;
  Checkpoint checkpoint_;

  Array<Mention> mentions_;
  Array<FoundArcs> found_;  // For each pair that needs its arcs.
  Array<ListedArc> arcs_;
  std::vector<Array<Cell>> cells_;  // Of the same, for the columns that are compared.
  Array<uint64_t> added_;           // Indexes into the batch.
  Change change_;
};

}  // namespace

Change Resolve(const Graph& graph, const EdgeBatch& batch, const BatchPlan& plan,
               BatchResult& result, Checkpoint checkpoint) {
  Change change = Resolver(graph, batch, plan, result, checkpoint).Run();
  Array<Vertex> ends;
  change.ForEachEnd([&](uint32_t end) { ends.push_back(end); });
  const Array<uint32_t> positions = graph.topology().PositionsOf(ends);
  change.ForEachEnd([next = positions.begin()](uint32_t& end) mutable { end = *next++; });
  return change;
}

}  // namespace hopwave
