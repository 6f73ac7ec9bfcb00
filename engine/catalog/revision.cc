#include "engine/catalog/revision.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/stable_sort.h"
#include "engine/traversal/arc_reader.h"
#include "graph/type_collector.h"

namespace hopwave {
namespace {

void RequireFit(bool holds, std::string_view fault) {
  if (!holds) Fail(ErrorCode::kInvalidArgument, "a batch does not fit its graph: {}", fault);
}

// The removal or the addition of one arc.
struct ArcStep {
  uint64_t ends() const { return uint64_t{row} << 32 | IndexOf(neighbor); }

  Vertex row;
  Place neighbor;
  EdgeType type;
  bool adds;
  bool outward;  // Whether the edge was given from this row.
  uint32_t change;
  uint32_t which;  // The `nth` of a removal, or the index of an addition.
};

// One side's edits, and the memory behind them.
class SideEditor {
 public:
  // `cells` are by change, and then by column.
  SideEditor(const Topology& before, const EdgeTraits& traits, std::span<const Change> changes,
             std::span<const std::vector<Array<Cell>>> cells, Side side, Checkpoint checkpoint)
      : before_(before), traits_(traits), changes_(changes), cells_of_(cells), side_(side) {
    ListSteps();
    SortSteps();
    checkpoint();

    // A piece at a time, so that a long log needs little memory beside its steps.
    constexpr size_t kMostAtOnce = size_t{1} << 16;
    const ArcReader reader(before, {}, kNoColumn, checkpoint);
    edits_.reserve(steps_.size());
    inserted_.reserve(steps_.size());
    std::vector<std::span<const ArcStep>> keys;
    Array<ArcQuestion> questions;
    const auto edit_keys = [&] {
      const Array<FoundArcs> found = reader.Find(questions, side);
      for (size_t i = 0; i < keys.size(); ++i) EditKey(keys[i], found[i]);
      keys.clear();
      questions.clear();
    };
    ForEachKey([&](std::span<const ArcStep> steps) {
      keys.push_back(steps);
      questions.push_back({steps[0].row, steps[0].neighbor, steps[0].type, steps[0].type});
      if (keys.size() == kMostAtOnce) edit_keys();
    });
    edit_keys();
    TakeValues();
    steps_ = Array<ArcStep>();
    inserted_ = Array<const ArcStep*>();
  }

  SideEdits edits() const { return {edits_, neighbors_, types_, weights_, cells_}; }

 private:
  void ListSteps() {
    size_t edges = 0;
    for (const Change& change : changes_) edges += change.removed.size() + change.added.size();
    steps_.reserve(traits_.undirected ? 2 * edges : edges);
    const auto list = [&](Edge edge, ArcStep step) {
      const auto [from, to] = edge;
      for (const bool outward : {true, false}) {
        const bool on_side =
            traits_.undirected ? !outward || from != to : outward == (side_ == Side::kOut);
        step.row = outward ? from : to;
        step.neighbor = before_.ownership().PlaceOf(outward ? to : from);
        step.outward = outward;
        if (on_side) steps_.push_back(step);
      }
    };
    Array<Edge> ends;
    for (uint32_t index = 0; const Change& change : changes_) {
      // In a loop of their own, these lookups miss the cache together.
      ends.clear();
      for (const RemovedEdge& edge : change.removed) ends.push_back(edge.ends);
      ends.insert(ends.end(), change.added.begin(), change.added.end());
      for (Edge& edge : ends)
        edge = {before_.VertexAt(Position{edge.from}), before_.VertexAt(Position{edge.to})};
      const Edge* next = ends.data();
      for (const RemovedEdge& edge : change.removed) {
        list(*next++, {.type = static_cast<EdgeType>(edge.type),
                       .adds = false,
                       .change = index,
                       .which = edge.nth});
      }
      for (uint32_t i = 0; i < change.added.size(); ++i) {
        const EdgeType type = change.types.empty() ? 0 : change.types[i];
        list(*next++, {.type = type, .adds = true, .change = index, .which = i});
      }
      ++index;
    }
  }

  // By ends and type. Those of one key stay in the order in which they happen.
  void SortSteps() {
    constexpr int kDigitBits = 11;
    constexpr size_t kFew = 256;
    if (steps_.size() <= kFew) {
      return void(std::ranges::stable_sort(
          steps_, {}, [](const ArcStep& step) { return std::pair(step.ends(), step.type); }));
    }
    Array<ArcStep> spare;
    StableSortBy(steps_, spare, [](const ArcStep& step) { return uint64_t{step.type}; });
    StableSortBy<kDigitBits>(steps_, spare, [](const ArcStep& step) { return step.ends(); });
  }

  void ForEachKey(auto visit) const {
    for (auto first = steps_.begin(), last = first; first != steps_.end(); first = last) {
      while (last != steps_.end() && last->ends() == first->ends() && last->type == first->type)
        ++last;
      visit(std::span(first, last));
    }
  }

  // Plays out the steps on the parallel arcs that a row has. Those count from 0, and each addition
  // goes by its step's index after them.
  void EditKey(std::span<const ArcStep> steps, const FoundArcs& found) {
    if (found.degree + steps_.size() >= Stretch::kAdded) {
      Fail(ErrorCode::kResourceExhausted,
           "a vertex of 2^31 edges cannot be changed; load the graph again");
    }
    const auto old_count = static_cast<uint32_t>(found.numbers.size());
    const auto edit_at = [&](uint64_t at, uint32_t drops, size_t inserts) {
      edits_.push_back({steps[0].row, static_cast<uint32_t>(found.degree),
                        static_cast<uint32_t>(at), drops, static_cast<uint32_t>(inserts)});
    };
    if (std::ranges::all_of(steps, &ArcStep::adds)) {
      for (const ArcStep& step : steps) inserted_.push_back(&step);
      return edit_at(found.numbers.end, 0, steps.size());
    }

    constexpr uint32_t kDropped = UINT32_MAX;
    left_.resize(old_count);
    std::iota(left_.begin(), left_.end(), 0);
    for (uint32_t i = 0; i < steps.size(); ++i) {
      if (steps[i].adds) {
        left_.push_back(old_count + i);
        continue;
      }
      RequireFit(steps[i].which < left_.size() && left_[steps[i].which] != kDropped,
                 "it removes an edge that is not there");
      left_[steps[i].which] = kDropped;
      const bool more =
          i + 1 < steps.size() && !steps[i + 1].adds && steps[i + 1].change == steps[i].change;
      if (!more) std::erase(left_, kDropped);
    }

    const auto first_new = std::ranges::lower_bound(left_, old_count);
    uint32_t passed = 0;
    for (const uint32_t kept : std::span(left_.begin(), first_new)) {
      if (kept > passed) edit_at(found.numbers.begin + passed, kept - passed, 0);
      passed = kept + 1;
    }
    for (const uint32_t added : std::span(first_new, left_.end()))
      inserted_.push_back(&steps[added - old_count]);
    if (passed < old_count || first_new != left_.end()) {
      edit_at(found.numbers.begin + passed, old_count - passed, left_.end() - first_new);
    }
  }

  void TakeValues() {
    neighbors_.reserve(inserted_.size());
    for (const ArcStep* step : inserted_) {
      neighbors_.push_back(before_.ownership().VertexAt(step->neighbor));
      if (traits_.typed()) types_.push_back(step->type);
      if (!traits_.HasWeights(side_)) continue;
      const double weight = changes_[step->change].weights[step->which];
      weights_.push_back(traits_.skew && step->outward ? -weight : weight);
    }
    for (size_t column = 0; column < traits_.edge_columns.size() + (traits_.weighted ? 1 : 0);
         ++column) {
      for (const ArcStep* step : inserted_)
        cells_.push_back(cells_of_[step->change][column][step->which]);
    }
  }

  const Topology& before_;
  const EdgeTraits& traits_;
  std::span<const Change> changes_;
  std::span<const std::vector<Array<Cell>>> cells_of_;
  Side side_;
  Array<ArcStep> steps_;
  Array<uint32_t> left_;
  Array<const ArcStep*> inserted_;

  Array<RowEdit> edits_;
  Array<Vertex> neighbors_;
  Array<EdgeType> types_;
  Array<double> weights_;
  Array<Cell> cells_;
};

// Follows a change in all but the rows. A log may hold anything, so this checks it too.
void FollowVertices(const Change& change, IdMap& ids) {
  RequireFit(
      change.arrivals.size() == 0 || ids.Lacking(change.arrivals).size() == change.arrivals.size(),
      "it brings a vertex that is there");
  ids = ids.Appended(change.arrivals);
  const auto is_there = [&](uint32_t position) {
    return position < ids.size() && !ids.IsRemoved(Position{position});
  };
  const auto has_ends = [&](Edge edge) { return is_there(edge.from) && is_there(edge.to); };
  RequireFit(std::ranges::all_of(change.added, has_ends) &&
                 std::ranges::all_of(change.removed, has_ends, &RemovedEdge::ends) &&
                 std::ranges::all_of(change.departures, is_there) &&
                 std::ranges::adjacent_find(change.departures, std::greater_equal()) ==
                     change.departures.end(),
             "it names a vertex that is not there");
  ids = ids.Without(change.departures);
}

// Likewise. Returns the cells of its additions, by column, as the graph has them.
std::vector<Array<Cell>> FollowValues(const Change& change, EdgeTraits& traits, Backlog& backlog) {
  if (!change.new_types.empty()) {
    TypeCollector types(traits.type_names);
    for (const std::string& name : change.new_types) types.Number(name);
    RequireFit(traits.typed(), "it has types");
    traits.type_names = types.names();
  }
  const size_t count = change.added.size();
  const auto is_type = [&](EdgeType type) { return type < traits.type_names.size(); };
  RequireFit(count <= UINT32_MAX && change.types.size() == (traits.typed() ? count : 0) &&
                 std::ranges::all_of(change.types, is_type) &&
                 change.weights.size() == (traits.weighted ? count : 0) &&
                 change.columns.size() == (count > 0 ? traits.edge_columns.size() : 0),
             "its edges have other values");

  std::vector<Array<Cell>> cells(change.columns.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const StoredColumn& given = change.columns[i];
    RequireFit(given.cells.size() == count, "a column is short");
    const ColumnUnion both(traits.edge_columns[i], given.type);
    traits.edge_columns[i] = both.type();
    for (const Cell cell : given.cells) cells[i].push_back(both.FromAdded(cell));
  }
  if (traits.weighted && count > 0) {
    std::ranges::transform(change.weights, std::back_inserter(cells.emplace_back()), CellOf);
  }
  for (size_t i = 0; i < cells.size(); ++i) {
    if (std::ranges::min(cells[i]) < 0) backlog.has_negative.set(i);
  }
  return cells;
}

}  // namespace

std::shared_ptr<const Topology> Revised(const std::shared_ptr<const Topology>& before,
                                        std::span<const Change> changes, Checkpoint checkpoint) {
  if (changes.empty()) return before;
  Topology::Revision next{
      before->traits(), before->ids(), {}, before->info().loops, before->backlog()};
  std::vector<std::vector<Array<Cell>>> cells;
  Array<Vertex> departed;
  const auto is_loop = [](Edge edge) { return edge.from == edge.to; };
  for (const Change& change : changes) {
    FollowVertices(change, next.ids);
    cells.push_back(FollowValues(change, next.traits, next.backlog));
    RequireFit(before->HasRoomFor(next.ids, next.traits),
               "there is no room for its vertices or texts");
    next.loops += std::ranges::count_if(change.added, is_loop);
    next.loops -= std::ranges::count_if(change.removed, is_loop, &RemovedEdge::ends);
    next.backlog.changes += change.size();
    ++next.backlog.batches;
    for (const uint32_t position : change.departures)
      departed.push_back(before->VertexAt(Position{position}));
  }

  std::array<std::optional<SideEditor>, 2> editors;
  for (const Side side : next.traits.sides()) {
    const auto index = static_cast<size_t>(side);
    next.sides[index] =
        editors[index].emplace(*before, next.traits, changes, cells, side, checkpoint).edits();
  }
  checkpoint();
  auto after = std::make_shared<const Topology>(before, std::move(next));
  ArcReader reader(*after, {}, kNoColumn, NeverStop);
  RequireFit(
      std::ranges::count(reader.Degrees(departed, Direction::kBoth), 0) == std::ssize(departed),
      "it removes a vertex that has edges");
  return after;
}

}  // namespace hopwave
