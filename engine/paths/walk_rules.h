// Which edges may follow each other in a walk: any, those in time order, or those of a pattern.
//
// A walk carries a mark, which is all that a rule needs to know of it: its last time, or its states
// in the pattern's automaton. A vertex joins a level again whenever its best mark improves. Each
// rule has these members:
//
//   kStart                      the mark of a walk of no edges
//   Outlook(mark)               what the next two need of it, worked out once
//   SidesOf(outlook)            the rows in which it may go on
//   Cross(outlook, arc, sides)  its mark after an arc on one of those sides, if it may take that
//   Improve(best, mark)         adds a mark to the best of a vertex, and returns what is new
//   Meets(mark, other)          whether it goes on as a walk of Reversed() with that mark
//   Reversed()                  the rule for the same walks, from their other end
//   kReplaces                   whether a better mark does all that the last one did
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "engine/paths/pattern.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {

using Mark = uint64_t;

// A bit for each Side.
using Sides = uint32_t;

constexpr Sides BitOfSide(Side side) { return Sides{1} << static_cast<uint32_t>(side); }
inline constexpr Sides kBothSides = BitOfSide(Side::kOut) | BitOfSide(Side::kIn);

// An undirected graph has only out-edges.
constexpr Sides SidesAlong(Direction direction, bool undirected) {
  if (undirected || direction == Direction::kOut) return BitOfSide(Side::kOut);
  return direction == Direction::kIn ? BitOfSide(Side::kIn) : kBothSides;
}

constexpr Direction DirectionAlong(Sides sides) {
  if (sides == kBothSides) return Direction::kBoth;
  return sides == BitOfSide(Side::kIn) ? Direction::kIn : Direction::kOut;
}

// Calls visit(side) for each, until it returns true. Returns whether it did.
bool AnySide(Sides sides, auto visit) {
  return ((sides & BitOfSide(Side::kOut)) != 0 && visit(Side::kOut)) ||
         ((sides & BitOfSide(Side::kIn)) != 0 && visit(Side::kIn));
}

// A mark is the last edge's value, as a number from 1 that rises as the walk goes.
class TimeOrder {
 public:
  static constexpr Mark kStart = 0;
  static constexpr bool kReplaces = true;

  TimeOrder(Direction direction, bool undirected, bool falling, bool strict)
      : direction_(direction), undirected_(undirected), falling_(falling), strict_(strict) {}

  TimeOrder Reversed() const { return {Opposite(direction_), undirected_, !falling_, strict_}; }

  static Mark Outlook(Mark mark) { return mark; }
  Sides SidesOf(Mark /*outlook*/) const { return all_sides(); }
  Sides all_sides() const { return SidesAlong(direction_, undirected_); }

  std::optional<Mark> Cross(Mark last, const ListedArc& arc, Sides /*sides*/) const {
    const Mark rising = static_cast<Mark>(arc.value) - static_cast<Mark>(kMissingCell);
    const Mark mark = falling_ ? -rising : rising;
    return mark != kStart && InOrder(last, mark) ? std::optional(mark) : std::nullopt;
  }

  static std::optional<Mark> Improve(Mark& best, Mark mark) {
    return mark < best ? std::optional(best = mark) : std::nullopt;
  }

  bool Meets(Mark mark, Mark other) const { return other == kStart || InOrder(mark, -other); }

 private:
  bool InOrder(Mark before, Mark after) const { return strict_ ? before < after : before <= after; }

  Direction direction_;
  bool undirected_;
  bool falling_;
  bool strict_;
};

// A mark is the set of the automaton's states that the walk may be in.
class PatternOrder {
 public:
  static constexpr Mark kStart = Pattern::kOutside;
  static constexpr bool kReplaces = false;

  // Any walk at all.
  PatternOrder(const Graph& graph, Direction direction);

  // The pattern reads along the edges, and so backwards in a search against them. Raises kNotFound
  // for a type that the graph lacks.
  PatternOrder(const Graph& graph, Direction direction, const Pattern& pattern);

  PatternOrder Reversed() const;

  // The states that may come next.
  Mark Outlook(Mark mark) const {
    Mark next = 0;
    ForEachBit(mark, [&](uint32_t state) { next |= follows_[state]; });
    return next;
  }

  Sides SidesOf(Mark outlook) const {
    return ((outlook & by_sides_[1]) != 0 ? 1 : 0) | ((outlook & by_sides_[2]) != 0 ? 2 : 0);
  }
  Sides all_sides() const { return SidesOf(~Mark{0}); }

  std::optional<Mark> Cross(Mark outlook, const ListedArc& arc, Sides sides) const {
    const Mark mark =
        outlook & by_sides_[sides] & by_type_[std::min<size_t>(arc.type, by_type_.size() - 1)];
    return mark != 0 ? std::optional(mark) : std::nullopt;
  }

  static std::optional<Mark> Improve(Mark& best, Mark mark) {
    const Mark fresh = mark & ~best;
    best |= mark;
    return fresh != 0 ? std::optional(fresh) : std::nullopt;
  }

  bool Meets(Mark mark, Mark other) const { return (Outlook(mark) & other) != 0; }

 private:
  void Allow(Mark states, Sides sides);

  bool undirected_;
  decltype(Pattern::follows) follows_{};
  std::array<Mark, kBothSides + 1> by_sides_{};  // The states that an arc on any of them may enter.
  std::vector<Mark> by_type_;                    // Likewise. The last is for every later type.
};

// The rule of a filter, and the column that it reads.
struct WalkRule {
  // Raises kNotFound for a column or a type, and kInvalidArgument for a rule that is not sound.
  static WalkRule Of(const Graph& graph, const Filter& filter, Direction direction,
                     Checkpoint checkpoint);

  std::variant<TimeOrder, PatternOrder> order;
  uint32_t column = kNoColumn;
};

}  // namespace hopwave
