#include "kernels/cpu/cpu_search.h"

#include <algorithm>

#include "base/prefetch.h"
#include "kernels/cpu/mark.h"
#include "kernels/cpu/push.h"
#include "kernels/cpu/sweep.h"

namespace hopwave::cpu {
namespace {

// Below this a thread's share of a level costs less than the barriers and atomics of sharing it.
constexpr uint64_t kEdgesPerThread = 1024;

// Bounds the scratch at four bytes a vertex.
constexpr int kMostMarkers = 32;

constexpr size_t kLabelsPerTask = kSmallShard;
constexpr size_t kLabelsAhead = 128;

}  // namespace

bool CpuSearch::WorthTheTeam(const SearchView& search, uint64_t edges) const {
  if (search.rows < kSmallShard && edges < kSmallShard) return false;
  return team_.size() > 1 && edges >= kEdgesPerThread * std::min(team_.size(), 8);
}

uint32_t CpuSearch::MostMarkers() const { return std::min(team_.size(), kMostMarkers); }

template <typename Work>
void CpuSearch::RunCrew(const SearchView& search, uint64_t edges, Work work) {
  if (!WorthTheTeam(search, edges)) return work(Crew{&team_, desks_.data(), 0, 1});
  team_.Run([&](int member) {
    work(Crew{&team_, desks_.data(), static_cast<uint32_t>(member),
              static_cast<uint32_t>(team_.size())});
  });
}

size_t CpuSearch::ScratchSize(const ShardSize& shard) const {
  return size_t{MostMarkers() - 1} * shard.words;
}

void CpuSearch::Seed(const SearchView& search, const Vertex* sources, uint32_t count,
                     Tally* tally) {
  for (uint32_t i = 0; i < count; ++i) {
    SetBit(search.visited, sources[i]);
    search.queue[i] = sources[i];
    if (search.parents != nullptr) search.parents[i] = sources[i];
    tally->edges += search.forward.Degree(sources[i] - search.base);
  }
  tally->vertices = count;
  NoteTarget(search, search.visited, *tally);
}

void CpuSearch::Avoid(const SearchView& search, const Vertex* vertices, uint32_t count) {
  for (const Vertex vertex : std::span(vertices, count)) SetBit(search.visited, vertex);
}

void CpuSearch::PushLevels(const SearchView& search, Frontier frontier, RunLimits limits,
                           Tally* tallies) {
  // The team stays awake between levels, so a level costs only its barriers.
  for (Tally* tally = tallies;; ++tally) {
    if (IsTiny(search, frontier)) {
      PushTiny(search, frontier, *tally);
    } else {
      RunCrew(search, frontier.edges,
              [&](const Crew& crew) { Push(search, frontier, crew, *tally); });
    }
    NoteTarget(search, search.visited, *tally);
    if (!limits.Admit(*tally)) return;
    frontier = frontier.Next(*tally);
  }
}

void CpuSearch::Post(const SearchView& search, Frontier frontier, Packets outbox) {
  RunCrew(search, frontier.edges,
          [&](const Crew& crew) { cpu::Post(search, frontier, crew, outbox); });
}

void CpuSearch::Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
                       Tally* tally) {
  if (inbox.Overflowed()) {
    tally->overflowed = 1;
    return;
  }
  uint64_t entries = 0;
  for (uint32_t rank = 0; rank < inbox.ranks; ++rank) {
    entries += inbox.header(rank);
    for (const Word entry : std::span(outbox.entries(rank), outbox.header(rank))) {
      search.next[Packets::VertexOf(entry) / kWordBits] = 0;
    }
  }
  RunCrew(search, entries, [&](const Crew& crew) {
    for (uint32_t rank = 0; rank < inbox.ranks; ++rank) {
      const IndexRange share = ShareOf(inbox.header(rank), crew.member, crew.size);
      cpu::Accept(search, frontier, crew, {inbox.entries(rank) + share.begin, share.size()},
                  *tally);
    }
  });
  NoteTarget(search, search.visited, *tally);
}

void CpuSearch::Forget(const SearchView& search, uint32_t count) {
  for (const Vertex vertex : std::span(search.queue, count)) search.visited[vertex / kWordBits] = 0;
}

void CpuSearch::Sift(const SearchView& search, Frontier entries, const Word* goals, Tally* tally) {
  for (uint32_t entry = entries.begin; entry < entries.end; ++entry) {
    const Vertex vertex = search.queue[entry];
    if (entry < search.sources || !search.IsCutOff(vertex - search.base)) {
      SetBit(search.passed, vertex);
    }
    if (goals != nullptr && TestBit(goals, vertex)) tally->find = vertex + 1;
  }
}

void CpuSearch::StepBack(const SearchView& search, Frontier level, Vertex vertex, Tally* tally) {
  const Vertex* const entry =
      std::find(search.queue + level.begin, search.queue + level.end, vertex);
  const Vertex parent = search.parents[entry - search.queue];
  tally->find = parent + 1;
  const uint32_t row = vertex - search.base;
  for (const Adjacency& side : std::span(search.backward.side, search.backward.sides)) {
    for (uint64_t edge = side.offsets[row]; side.types != nullptr && edge < side.offsets[row + 1];
         ++edge) {
      if (side.neighbors[edge] != parent || !search.types.Allows(side, edge)) continue;
      tally->find_type = side.types[edge];
      return;
    }
  }
}

void CpuSearch::Mark(const SearchView& search, Frontier frontier) {
  RunCrew(search, frontier.edges, [&](const Crew& crew) {
    cpu::Mark(search, frontier, crew, std::min(crew.size, MostMarkers()));
  });
}

void CpuSearch::Commit(const SearchView& search, Frontier frontier, Tally* tally) {
  RunSweep(Sweep::kCommit, search, frontier, *tally);
}

void CpuSearch::Pull(const SearchView& search, Frontier frontier, Tally* tally) {
  RunSweep(Sweep::kPull, search, frontier, *tally);
}

void CpuSearch::RunSweep(Sweep sweep, const SearchView& search, Frontier frontier, Tally& tally) {
  const size_t grain = search.rows < kSmallShard ? search.own_words() : kBlockWords;
  team_.ForEachRange(search.own_words(), grain, [&](int member, IndexRange task) {
    for (size_t word = task.begin; word < task.end; word += kBlockWords) {
      const IndexRange block{word, std::min(word + kBlockWords, task.end)};
      SweepBlock(sweep, search, frontier, block, desks_[member], tally);
    }
  });
  NoteTarget(search, search.next, tally);
}

void CpuSearch::ExportLabels(const SearchView& /*search*/, const Label* labels,
                             const Vertex* vertices, uint32_t count, Label* out) {
  team_.ForEachRange(count, kLabelsPerTask, [=](int /*member*/, IndexRange range) {
    for (size_t i = range.begin; i < range.end; ++i) {
      Prefetch(labels + vertices[std::min(i + kLabelsAhead, range.end - 1)]);
      out[i] = labels[vertices[i]];
    }
  });
}

}  // namespace hopwave::cpu
