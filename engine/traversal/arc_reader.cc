#include "engine/traversal/arc_reader.h"

#include <algorithm>

#include "engine/resident/rank_shard.h"
#include "engine/traversal/arc_jobs.h"

namespace hopwave {
namespace {

// A job's arrays then fit the room that another process always has.
constexpr size_t kMostPerArcJob = size_t{1} << 17;

// Runs Job{shards, about, questions, answers}, for as many of them at a time as it may have.
template <typename Job, typename Question, typename Answer>
void AskRanks(const Topology& topology, auto about, std::span<const Question> questions,
              Array<Answer>& answers, Checkpoint checkpoint) {
  for (size_t first = 0; first < questions.size(); first += kMostPerArcJob) {
    const size_t count = std::min(questions.size() - first, kMostPerArcJob);
    topology.scheduler().Run(Job{topology.shards(), about, questions.subspan(first, count),
                                 std::span(answers).subspan(first, count)},
                             checkpoint);
  }
}

}  // namespace

std::span<const uint64_t> ArcReader::Degrees(std::span<const Vertex> vertices,
                                             Direction direction) {
  ResizeForOverwrite(degrees_, vertices.size());
  if (on_host()) {
    const HostRows& rows = topology_.host()->Along(direction);
    std::ranges::transform(vertices, degrees_.begin(),
                           [&](Vertex one) { return rows.Degree(one); });
    return degrees_;
  }
  AskRanks<ReadRowDegrees>(topology_, direction, vertices, degrees_, checkpoint_);
  return degrees_;
}

size_t ArcReader::ListOnRanks(std::span<const Vertex> vertices, std::span<const uint64_t> firsts,
                              std::span<const uint64_t> counts, Side side) {
  const uint64_t most =
      std::min<uint64_t>(topology_.scheduler().tuning().edges_per_job, kMostPerArcJob);
  starts_.assign(1, 0);
  do {
    starts_.push_back(starts_.back() + counts[starts_.size() - 1]);
  } while (starts_.size() <= vertices.size() && starts_.size() + starts_.back() < most);
  const size_t rows = starts_.size() - 1;
  ResizeForOverwrite(listed_, starts_.back());
  if (listed_.empty()) return rows;
  topology_.scheduler().Run(
      ListRowArcs{topology_.shards(), side, filter_, column_, vertices.first(rows),
                  firsts.first(std::min(rows, firsts.size())), starts_, listed_},
      checkpoint_);
  return rows;
}

Array<Cell> ArcReader::CellsOf(std::span<const ArcName> arcs, uint32_t column) const {
  Array<Cell> cells(arcs.size());
  if (on_host()) {
    constexpr size_t kAtOnce = 32;  // Their cache misses overlap.
    const std::array sides = {&topology_.host()->Along(Direction::kOut),
                              &topology_.host()->Along(Direction::kIn)};
    std::array<const Cell*, kAtOnce> places{};
    for (size_t i = 0; i < arcs.size() + kAtOnce; ++i) {
      const Cell*& place = places[i % kAtOnce];
      if (i >= kAtOnce) cells[i - kAtOnce] = *place;
      if (i >= arcs.size()) continue;
      uint64_t index = arcs[i].index;
      const Adjacency& side =
          (*sides[static_cast<size_t>(arcs[i].side)])[arcs[i].row].edges.side[0];
      const Cell* const* const columns = side.Locate(index).columns;
      place = columns[column] + index;
      Prefetch(place);
    }
    return cells;
  }
  AskRanks<ReadArcCells>(topology_, column, arcs, cells, checkpoint_);
  return cells;
}

Array<FoundArcs> ArcReader::Find(std::span<const ArcQuestion> questions, Side side) const {
  // The ranks have more threads, and are worth waiting for.
  constexpr size_t kMostOnHost = 8192;
  Array<FoundArcs> found(questions.size());
  if (on_host() && questions.size() <= kMostOnHost) {
    for (size_t begin = 0, end = 0; begin < questions.size(); begin = end) {
      const auto [edges, row] = topology_.host()->Along(DirectionOf(side))[questions[begin].vertex];
      const Vertex base = questions[begin].vertex - row;
      while (end < questions.size() && questions[end].vertex - base < topology_.ownership().rows())
        ++end;
      ArcSearch{edges.side[0], topology_.ownership(), base, questions.data(), found.data()}
          .FillOnHost(begin, end);
    }
    return found;
  }
  AskRanks<FindRowArcs>(topology_, side, questions, found, checkpoint_);
  return found;
}

Array<ListedArc> ArcReader::List(std::span<const ArcQuestion> questions,
                                 std::span<const FoundArcs> found, Side side) {
  Array<ListedArc> all;
  Array<Vertex> vertices;
  Array<uint64_t> firsts;
  Array<uint64_t> counts;
  for (size_t i = 0; i < found.size(); ++i) {
    const ArcRange numbers = found[i].numbers;
    if (numbers.size() == 0) continue;
    if (on_host()) {
      const auto [edges, row] = topology_.host()->Along(DirectionOf(side))[questions[i].vertex];
      const RowArcs arcs = edges.side[0].ArcsOf(row);
      for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
        all.push_back(ListArc(edges.side[0], arcs.IndexOf(number), filter_.OnHost(), column_));
      }
    } else {
      vertices.push_back(questions[i].vertex);
      firsts.push_back(numbers.begin);
      counts.push_back(numbers.size());
    }
  }
  for (size_t i = 0; i < vertices.size();) {
    i += ListOnRanks(std::span(vertices).subspan(i), std::span(firsts).subspan(i),
                     std::span(counts).subspan(i), side);
    all.insert(all.end(), listed_.begin(), listed_.end());
  }
  return all;
}

Array<Edge> ArcReader::AllAllowed() const {
  std::vector<uint64_t> counts(topology_.ownership().ranks());
  Array<Edge> ends;
  // A guess, and then as many as were counted.
  for (uint64_t room = topology_.info().arcs / 64 / counts.size() + 1; ends.empty();) {
    ends.resize(room * counts.size());
    topology_.scheduler().Run(SieveArcs{topology_.shards(), filter_, counts, ends}, checkpoint_);
    if (std::exchange(room, std::ranges::max(counts)) < std::ranges::max(counts)) ends.clear();
  }
  Array<Edge> all;
  for (size_t rank = 0; rank < counts.size(); ++rank) {
    const Edge* const first = &ends[rank * (ends.size() / counts.size())];
    all.insert(all.end(), first, first + counts[rank]);
  }
  return all;
}

}  // namespace hopwave
