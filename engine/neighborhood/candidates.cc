#include "engine/neighborhood/candidates.h"

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "graph/names.h"

namespace hopwave {
namespace {

constexpr uint64_t kMostReadAgain = 32;  // A longer row is kept.

}  // namespace

struct Candidates::Kept {
  std::mutex mutex;
  Rows rows;  // None is ever taken out.
};

// A base's cache.
struct Candidates::AllKept {
  explicit AllKept(const Topology& /*topology*/) {}

  std::mutex mutex;
  std::map<std::tuple<Direction, uint32_t, bool>, Kept> by_order;
};

Candidates::Candidates(const Guests& guests, const DrawRules& rules, bool by_type,
                       Checkpoint checkpoint)
    : guests_(guests),
      rules_(rules),
      by_type_(by_type),
      checkpoint_(checkpoint),
      reader_(guests.graph().topology(), rules.filter, rules.time, checkpoint) {
  if (!on_host() || rules.filters() || rules.chances != kNoColumn) return;
  AllKept& all = guests.graph().topology().base().cache<AllKept>();
  const std::lock_guard lock(all.mutex);
  kept_ = &all.by_order[{rules.direction, rules.time, by_type}];
}

bool Candidates::IsAsBuilt(Vertex vertex) const {
  if (kept_ == nullptr || guests_.Touches(vertex)) return false;
  const auto [edges, row] = guests_.graph().topology().host()->Along(rules_.direction)[vertex];
  return !edges.side[0].changes.StateOf(row) && !edges.side[edges.sides - 1].changes.StateOf(row);
}

// Null if it is yet to be read, which this then sees to.
const Array<Candidate>*& Candidates::LongRow(Vertex vertex) {
  const auto [found, is_new] = long_rows_.try_emplace(vertex);
  if (!is_new) return found->second;
  if (IsAsBuilt(vertex)) {
    const std::lock_guard lock(kept_->mutex);
    if (const auto kept = kept_->rows.find(vertex); kept != kept_->rows.end())
      return found->second = &kept->second;
  }
  rows_.push_back(vertex);
  return found->second;
}

const Array<Candidate>* Candidates::Keep(Vertex vertex, std::span<const Candidate> row) {
  Array<Candidate> copy(row.begin(), row.end());
  if (!IsAsBuilt(vertex) || HostBudget().available() < HostBudget().limit() / 2) {
    return &(own_[vertex] = std::move(copy));
  }
  const std::lock_guard lock(kept_->mutex);
  return &kept_->rows.try_emplace(vertex, std::move(copy)).first->second;
}

std::span<const std::span<const Candidate>> Candidates::Of(Targets targets) {
  const std::span<const Vertex> vertices = targets.vertices;
  // A new vertex has no stored row, and any stands in for it.
  Array<Vertex> stored(vertices.begin(), vertices.end());
  std::ranges::replace_if(stored, [&](Vertex one) { return guests_.IsNew(one); }, 0);
  const std::span<const uint64_t> degrees = reader_.Degrees(stored, rules_.direction);
  Array<const Array<Candidate>**> kept(vertices.size());
  Array<uint32_t> row_of(vertices.size());
  Array<uint32_t> long_ones;  // Those that are to be read.
  rows_.clear();
  parts_.clear();
  last_times_.clear();
  uint64_t room = 0;
  for (uint32_t i = 0; i < vertices.size(); ++i) {
    const uint64_t degree =
        (guests_.IsNew(vertices[i]) ? 0 : degrees[i]) + GuestDegree(vertices[i]);
    CheckNeighborhoodSize(degree, "edges at one vertex");
    row_of[i] = rows_.size();
    kept[i] = degree > kMostReadAgain ? &LongRow(vertices[i]) : nullptr;
    if (kept[i] == nullptr) rows_.push_back(vertices[i]);
    if (rows_.size() == row_of[i]) continue;
    if (kept[i] != nullptr) long_ones.push_back(i);
    parts_.push_back({room, room});
    last_times_.push_back(
        kept[i] != nullptr || rules_.until.empty() ? INT64_MAX : rules_.until[targets.batches[i]]);
    room += degree;
  }
  ResizeForOverwrite(read_, room);
  Read();

  const auto read_for = [&](uint32_t i) {
    return std::span(read_).subspan(parts_[row_of[i]].begin, parts_[row_of[i]].size());
  };
  for (const uint32_t i : long_ones) {
    Sort(read_for(i), /*by_time=*/true);
    *kept[i] = Keep(vertices[i], read_for(i));
  }
  lists_.resize(vertices.size());
  for (uint32_t i = 0; i < vertices.size(); ++i) {
    if (kept[i] == nullptr) Sort(read_for(i), /*by_time=*/rules_.latest);
    lists_[i] = kept[i] != nullptr ? std::span<const Candidate>(**kept[i]) : read_for(i);
  }
  return lists_;
}

uint64_t Candidates::GuestDegree(Vertex vertex) const {
  if (!guests_.Touches(vertex)) return 0;
  const auto count = [&](Side side) { return guests_.CountArcs(vertex, side); };
  const bool undirected = guests_.graph().info().undirected;
  return (rules_.direction != Direction::kOut ? count(Side::kIn) : 0) +
         (undirected || rules_.direction != Direction::kIn ? count(Side::kOut) : 0);
}

void Candidates::Read() {
  const bool undirected = guests_.graph().info().undirected;
  if (!undirected && rules_.direction != Direction::kOut) ReadSide(Side::kIn);
  if (undirected || rules_.direction != Direction::kIn) ReadSide(Side::kOut);
  if (rules_.chances != kNoColumn) WeighAll();
}

void Candidates::ReadSide(Side side) {
  const bool has_loops = side == Side::kIn || rules_.direction != Direction::kBoth ||
                         guests_.graph().info().undirected;
  const bool avoids = !rules_.avoid.empty();
  const auto add = [&](size_t row, const ListedArc& arc) {
    if ((!has_loops && arc.to == rows_[row]) || (avoids && rules_.avoid.Holds(arc.to)))
      return false;
    read_[parts_[row].end] = {arc.value, 1, arc.index, arc.to, static_cast<EdgeType>(arc.type),
                              side};
    parts_[row].end += (arc.value != kMissingCell) & (arc.value <= last_times_[row]);
    return false;
  };
  for (size_t begin = 0, end = 0; begin < rows_.size(); begin = end + 1) {
    for (end = begin; end < rows_.size() && !guests_.Touches(rows_[end]);) ++end;
    reader_.AnyArc(std::span(rows_).subspan(begin, end - begin), side,
                   [&](size_t i, const ListedArc& arc) { return add(begin + i, arc); });
    if (end == rows_.size()) break;

    const uint64_t first = parts_[end].end;
    if (!guests_.IsNew(rows_[end])) {
      reader_.AnyArc({&rows_[end], 1}, side,
                     [&](size_t /*i*/, const ListedArc& arc) { return add(end, arc); });
    }
    const uint64_t middle = parts_[end].end;
    for (const ListedArc& arc :
         guests_.ArcsOf(rows_[end], side, rules_.filter.OnHost(), rules_.time))
      add(end, arc);
    const auto in_row = [&](const Candidate& one) {
      return ArcSearch::KeyOf(guests_.PlaceOf(one.to), one.type);
    };
    Candidate* const all = read_.data();
    std::ranges::stable_sort(all + middle, all + parts_[end].end, {}, in_row);
    std::ranges::inplace_merge(all + first, all + middle, all + parts_[end].end, {}, in_row);
  }
}

// Drops those that have no chance.
void Candidates::WeighAll() {
  Array<ArcName> arcs;
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (uint64_t i = parts_[row].begin; i < parts_[row].end; ++i) {
      arcs.push_back({read_[i].index, rows_[row], read_[i].type, read_[i].side});
    }
  }
  const Array<Cell> cells = guests_.CellsOf(arcs, rules_.chances, checkpoint_);
  const Cell* cell = cells.data();
  for (size_t row = 0; row < rows_.size(); ++row) {
    uint64_t kept = parts_[row].begin;
    for (uint64_t i = parts_[row].begin; i < parts_[row].end; ++i, ++cell) {
      if (*cell == kMissingCell || *cell == 0) continue;
      read_[i].chance = rules_.chances_are_reals ? RealOf(*cell) : static_cast<double>(*cell);
      if (*cell < 0) {
        Fail(ErrorCode::kInvalidArgument,
             "an edge between {} and {} has the weight {}, and cannot be drawn by it; leave such "
             "edges out with a condition",
             QuoteId(guests_.IdOf(read_[i].to)), QuoteId(guests_.IdOf(rows_[row])),
             read_[i].chance);
      }
      read_[kept++] = read_[i];
    }
    parts_[row].end = kept;
  }
}

void Candidates::Sort(std::span<Candidate> row, bool by_time) const {
  by_time &= rules_.time != kNoColumn;
  if (!by_type_ && !by_time) return;
  const auto key = [types = by_type_ ? UINT16_MAX : 0,
                    times = by_time ? ~Cell{0} : 0](const Candidate& one) {
    return std::pair(one.type & types, one.time & times);
  };
  if (row.size() > kMostReadAgain) return void(std::ranges::stable_sort(row, {}, key));
  for (size_t i = 1; i < row.size(); ++i) {  // That would allocate.
    const Candidate next = row[i];
    size_t place = i;
    for (; place > 0 && key(next) < key(row[place - 1]); --place) row[place] = row[place - 1];
    row[place] = next;
  }
}

}  // namespace hopwave
