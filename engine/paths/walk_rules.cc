#include "engine/paths/walk_rules.h"

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/edge_columns.h"

namespace hopwave {

PatternOrder::PatternOrder(const Graph& graph, Direction direction)
    : undirected_(graph.info().undirected) {
  constexpr Mark kInside = 2;
  follows_[0] = follows_[1] = kInside | Pattern::kOutside;
  by_type_ = {kInside};
  Allow(kInside, SidesAlong(direction, undirected_));
}

PatternOrder::PatternOrder(const Graph& graph, Direction direction, const Pattern& pattern)
    : undirected_(graph.info().undirected), follows_(pattern.follows) {
  for (Mark state = Pattern::kOutside; const Pattern::Step& step : pattern.steps) {
    state <<= 1;
    const EdgeType type = InContext([&] { return FindEdgeType(graph, step.type); },
                                    "at character {} of the pattern", step.character);
    by_type_.resize(std::max<size_t>(by_type_.size(), type + 2));
    by_type_[type] |= state;
    const Direction along = step.inverse ? Direction::kIn : Direction::kOut;
    Allow(state, SidesAlong(direction == Direction::kBoth ? direction : along, undirected_));
  }
  if (direction == Direction::kIn) *this = Reversed();
}

void PatternOrder::Allow(Mark states, Sides sides) {
  for (Sides any = 1; any <= kBothSides; ++any) by_sides_[any] |= (any & sides) != 0 ? states : 0;
}

PatternOrder PatternOrder::Reversed() const {
  PatternOrder reversed = *this;
  reversed.follows_ = {};
  for (size_t state = 0; state < follows_.size(); ++state) {
    ForEachBit(follows_[state],
               [&](uint32_t next) { reversed.follows_[next] |= Mark{1} << state; });
  }
  if (!undirected_) std::swap(reversed.by_sides_[1], reversed.by_sides_[2]);
  return reversed;
}

WalkRule WalkRule::Of(const Graph& graph, const Filter& filter, Direction direction,
                      Checkpoint checkpoint) {
  if (filter.ordered_by.empty()) {
    if (filter.pattern.empty()) return {PatternOrder(graph, direction)};
    return {PatternOrder(graph, direction, ParsePattern(filter.pattern))};
  }
  if (!filter.pattern.empty()) {
    Fail(ErrorCode::kInvalidArgument, "ordered_by and pattern exclude each other; give one");
  }
  const EdgeColumn column = FindEdgeColumn(graph, filter.ordered_by, checkpoint);
  const ColumnKind kind = column.type->kind;
  if (HasDictionary(kind) || kind == ColumnKind::kBoolean) {
    Fail(ErrorCode::kInvalidArgument,
         "the column {} is {}, and paths are ordered by numbers or timestamps; convert it before "
         "you "
         "load, as pandas.to_datetime does",
         Quote(filter.ordered_by), NameOf(kind));
  }
  return {TimeOrder(direction, graph.info().undirected, direction == Direction::kIn, filter.strict),
          column.index};
}

}  // namespace hopwave
