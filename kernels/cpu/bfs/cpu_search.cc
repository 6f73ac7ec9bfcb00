// SearchKernels on a team of threads: decides how many of them a step is worth.
#include <algorithm>
#include <optional>
#include <vector>

#include "base/prefetch.h"
#include "base/stopwatch.h"
#include "kernels/bfs/search_kernels.h"
#include "kernels/cpu/bfs/steps.h"
#include "kernels/cpu/reduce/streaming.h"

namespace hopwave::cpu {
namespace {

// Below this a thread's share of a level costs less than the barriers and atomics of sharing it.
constexpr uint64_t kEdgesPerThread = 1024;

// Bounds the scratch at four bytes a vertex.
constexpr int kMostMarkers = 32;

constexpr size_t kLabelsPerTask = kSmallShard;
constexpr size_t kLabelsAhead = 128;

// A run reads the clock after so many edges. A level counts as kEdgesPerLevel more than it has.
constexpr uint64_t kEdgesPerClockRead = 1 << 14;
constexpr uint64_t kEdgesPerLevel = 16;

bool WorthTheTeam(const ThreadTeam& team, const SearchView& search, uint64_t edges) {
  if (search.rows < kSmallShard && edges < kSmallShard) return false;
  return team.size() > 1 && edges >= kEdgesPerThread * std::min(team.size(), 8);
}

// For the entries `range` of the queue. A wide column is read next by another process, if at all.
template <typename Out>
void WriteLabels(const Label* labels, const Vertex* vertices, IndexRange range, Out* out) {
  if (labels == nullptr) {
    std::copy(vertices + range.begin, vertices + range.end, out);
    return;
  }
  for (size_t i = range.begin; i < range.end; ++i) {
    Prefetch(labels + vertices[std::min(i + kLabelsAhead, range.end - 1)]);
    if constexpr (std::is_same_v<Out, Label>) {
      *out++ = labels[vertices[i]];
    } else {
      StreamOut(out++, labels[vertices[i]]);
    }
  }
}

void WriteDistances(const LevelStretch& levels, IndexRange range, uint32_t* out) {
  size_t level = std::ranges::upper_bound(levels.ends, range.begin) - levels.ends.begin();
  for (size_t entry = range.begin; entry < range.end; ++level) {
    const size_t end = std::min<size_t>(levels.ends[level], range.end);
    out = std::fill_n(out, end - entry, levels.depth + static_cast<uint32_t>(level));
    entry = end;
  }
}

class CpuSearch final : public SearchKernels {
 public:
  // As OpenCpuDevice().
  CpuSearch(ThreadTeam& team, int threads_for_all)
      : team_(team), all_buffers_(std::max(team.size(), threads_for_all)) {
    if (threads_for_all > team.size()) wide_team_.emplace(threads_for_all);
  }

  size_t ScratchSize(const SearchView& sizes, uint64_t /*arcs*/) const override {
    return size_t{MostMarkers() - 1} * sizes.words;
  }

  void Seed(const SearchView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override {
    cpu::Seed(search, frontier, all_buffers_.front(), vertices, *report);
  }

  void Seed(const PeerView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override {
    cpu::Seed(search, frontier, all_buffers_.front(), vertices, *report);
  }

  void Avoid(const SearchView& search, std::span<const Vertex> vertices) override {
    for (const Vertex vertex : vertices) SetBit(search.visited, vertex);
  }

  void RunLevels(const SearchView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override {
    RunOn(team_, search, plan, state, memory);
  }

  void RunLevels(const PeerView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override {
    RunOn(TeamForAll(), search, plan, state, memory);
  }

  bool runs_dense_steps() const override { return false; }

  void Push(const SearchView& search, Frontier frontier, LevelReport* report) override {
    tiny_rows_.Forget();
    PushOn(team_, search, frontier, *report);
  }

  void Post(const SearchView& search, Frontier frontier, Packets outbox) override {
    RunGroup(team_, search, frontier.edges,
             [&](const ThreadGroup& group) { cpu::Post(search, frontier, group, outbox); });
  }

  void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
              LevelReport* report) override {
    if (inbox.Overflowed()) {
      report->overflowed = 1;
      return;
    }
    uint64_t entries = 0;
    for (uint32_t rank = 0; rank < inbox.ranks; ++rank) {
      entries += inbox.header(rank);
      for (const Word entry : std::span(outbox.entries(rank), outbox.header(rank))) {
        search.next[Packets::VertexOf(entry) / kWordBits] = 0;
      }
    }
    RunGroup(team_, search, entries, [&](const ThreadGroup& group) {
      for (uint32_t rank = 0; rank < inbox.ranks; ++rank) {
        const IndexRange share = ShareOf(inbox.header(rank), group.member, group.size);
        cpu::Accept(search, frontier, group, {inbox.entries(rank) + share.begin, share.size()},
                    *report);
      }
    });
    NoteTarget(search, search.visited, *report);
  }

  void Forget(const SearchView& search, uint32_t count) override {
    for (const Vertex vertex : std::span(search.queue, count))
      search.visited[vertex / kWordBits] = 0;
  }

  void MarkPassed(const SearchView& search, Frontier entries, const Word* goals,
                  LevelReport* report) override {
    for (uint32_t entry = entries.begin; entry < entries.end; ++entry) {
      const Vertex vertex = search.queue[entry];
      if (!search.Owns(vertex)) continue;
      if (entry < search.sources || !search.IsCutOff(vertex)) SetBit(search.passed, vertex);
      if (goals != nullptr && TestBit(goals, vertex)) report->find = vertex + 1;
    }
  }

  void StepBack(const SearchView& search, Frontier level, Vertex vertex,
                LevelReport* report) override {
    const Vertex* const entry =
        std::find(search.queue + level.begin, search.queue + level.end, vertex);
    const Vertex parent = search.parents[entry - search.queue];
    report->find = parent + 1;
    if (!search.typed) return;
    for (const Adjacency& side : std::span(search.backward.side, search.backward.sides)) {
      const auto has_step = [&](const ArcArrays& arrays, ArcRange arcs) {
        return AnyArc(arrays, arcs, search.filter, [&](Vertex from, uint64_t arc) {
          if (from == parent) report->find_type = arrays.TypeOf(arc);
          return from == parent;
        });
      };
      if (AnyRun(side, side.ArcsOf(vertex - search.base), has_step)) return;
    }
  }

  void Mark(const SearchView& search, Frontier frontier) override {
    RunGroup(team_, search, frontier.edges, [&](const ThreadGroup& group) {
      cpu::Mark(search, frontier, group, std::min(group.size, MostMarkers()));
    });
  }

  void Commit(const SearchView& search, Frontier frontier, LevelReport* report) override {
    RunSweep(Sweep::kCommit, search, frontier, *report);
  }

  void Pull(const SearchView& search, Frontier frontier, LevelReport* report) override {
    RunSweep(Sweep::kPull, search, frontier, *report);
  }

  void Export(const SearchView& search, const Label* labels, const LevelStretch& levels,
              const SearchColumns& columns) override {
    ThreadTeam& team = levels.whole ? TeamForAll() : team_;
    team.ForEachRange(levels.size(), kLabelsPerTask, [&](int /*member*/, IndexRange part) {
      const IndexRange entries{levels.begin + part.begin, levels.begin + part.end};
      WriteLabels(labels, search.queue, entries, &columns.vertices[part.begin]);
      WriteDistances(levels, entries, &columns.distances[part.begin]);
      if (columns.parents.empty()) return;
      WriteLabels(labels, search.parents, entries, &columns.parents[part.begin]);
    });
  }

  void ExportWide(const SearchView& /*search*/, const Label* labels, const LevelStretch& levels,
                  const Vertex* entries, int64_t* out) override {
    ThreadTeam& team = levels.whole ? TeamForAll() : team_;
    team.ForEachRange(levels.size(), kLabelsPerTask, [=](int /*member*/, IndexRange part) {
      WriteLabels(labels, entries + levels.begin, part, out + part.begin);
      FinishStreaming();
    });
  }

 private:
  ThreadTeam& TeamForAll() { return wide_team_ ? *wide_team_ : team_; }
  uint32_t MostMarkers() const { return std::min(team_.size(), kMostMarkers); }

  // Calls work(group) on the whole team, or on this thread alone if `edges` is too little to share.
  template <typename Work>
  void RunGroup(ThreadTeam& team, const SearchView& search, uint64_t edges, Work work) {
    if (!WorthTheTeam(team, search, edges))
      return work(ThreadGroup{&team, all_buffers_.data(), 0, 1});
    team.Run([&](int member) {
      work(ThreadGroup{&team, all_buffers_.data(), static_cast<uint32_t>(member),
                       static_cast<uint32_t>(team.size())});
    });
  }

  template <typename View>
  void PushOn(ThreadTeam& team, const View& search, Frontier frontier, LevelReport& report) {
    if (IsTiny(search, frontier)) {
      PushTiny(search, frontier, tiny_rows_, report);
    } else {
      RunGroup(team, search, frontier.edges,
               [&](const ThreadGroup& group) { cpu::Push(search, frontier, group, report); });
    }
    NoteTarget(search, search.visited, report);
  }

  // The team stays awake between levels, so a level costs only its barriers.
  template <typename View>
  void RunOn(ThreadTeam& team, const View& search, RunPlan plan, RunState state, RunMemory memory) {
    const auto advance = [&](const LevelReport& found) {
      if (state.Advance(found)) memory.log[state.logged - 1] = state.frontier.end;
    };
    const Stopwatch watch;
    uint64_t untimed_edges = kEdgesPerClockRead;
    tiny_rows_.Forget();
    if (state.unseeded) advance(memory.reports[0]);
    while (plan.GoesOn(state, plan.steps.For(state.progress))) {
      LevelReport found{};
      PushOn(team, search, state.frontier, found);
      untimed_edges += state.frontier.edges + kEdgesPerLevel;
      state.progress.Expand(Step::kSparsePush);
      advance(found);
      if (untimed_edges < kEdgesPerClockRead) continue;
      untimed_edges = 0;
      state.paused = watch.elapsed().count() >= plan.turn_ns;
    }
    *memory.last = state;
  }

  void RunSweep(Sweep sweep, const SearchView& search, Frontier frontier, LevelReport& report) {
    const size_t grain = search.rows < kSmallShard ? search.own_words() : kBlockWords;
    team_.ForEachRange(search.own_words(), grain, [&](int member, IndexRange task) {
      for (size_t word = task.begin; word < task.end; word += kBlockWords) {
        const IndexRange block{word, std::min(word + kBlockWords, task.end)};
        SweepBlock(sweep, search, frontier, block, all_buffers_[member], report);
      }
    });
    NoteTarget(search, search.next, report);
  }

  ThreadTeam& team_;
  std::optional<ThreadTeam> wide_team_;
  std::vector<ThreadBuffers> all_buffers_;
  TinyRows tiny_rows_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::SearchKernels> hopwave::SearchKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuSearch>(threads.team, threads.for_all);
}
