// SearchKernels on a team of threads: decides how many of them a step is worth.
#pragma once

#include <optional>
#include <vector>

#include "base/thread_team.h"
#include "kernels/bfs/search_kernels.h"
#include "kernels/cpu/bfs/steps.h"

namespace hopwave::cpu {

class CpuSearch final : public SearchKernels {
 public:
  // As OpenCpuDevice().
  CpuSearch(ThreadTeam& team, int threads_for_all);

  size_t ScratchSize(const SearchView& sizes, uint64_t arcs) const override;
  void Seed(const SearchView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override;
  void Seed(const PeerView& search, Frontier frontier, std::span<const Vertex> vertices,
            LevelReport* report) override;
  void Avoid(const SearchView& search, std::span<const Vertex> vertices) override;
  void RunLevels(const SearchView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override;
  void RunLevels(const PeerView& search, const RunPlan& plan, const RunState& state,
                 RunMemory memory) override;
  bool runs_dense_steps() const override { return false; }
  void Push(const SearchView& search, Frontier frontier, LevelReport* report) override;
  void Post(const SearchView& search, Frontier frontier, Packets outbox) override;
  void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
              LevelReport* report) override;
  void Forget(const SearchView& search, uint32_t count) override;
  void MarkPassed(const SearchView& search, Frontier entries, const Word* goals,
                  LevelReport* report) override;
  void StepBack(const SearchView& search, Frontier level, Vertex vertex,
                LevelReport* report) override;
  void Mark(const SearchView& search, Frontier frontier) override;
  void Commit(const SearchView& search, Frontier frontier, LevelReport* report) override;
  void Pull(const SearchView& search, Frontier frontier, LevelReport* report) override;
  void Export(const SearchView& search, const Label* labels, const LevelStretch& levels,
              const SearchColumns& columns) override;

 private:
  uint32_t MostMarkers() const;
  void RunSweep(Sweep sweep, const SearchView& search, Frontier frontier, LevelReport& report);
  ThreadTeam& TeamForAll() { return wide_team_ ? *wide_team_ : team_; }

  template <typename View>
  void PushOn(ThreadTeam& team, const View& search, Frontier frontier, LevelReport& report);
  template <typename View>
  void RunOn(ThreadTeam& team, const View& search, RunPlan plan, RunState state, RunMemory memory);

  // Calls work(group) on the whole team, or on this thread alone if `edges` is too little to share.
  template <typename Work>
  void RunGroup(ThreadTeam& team, const SearchView& search, uint64_t edges, Work work);

  ThreadTeam& team_;
  std::optional<ThreadTeam> wide_team_;
  std::vector<ThreadBuffers> all_buffers_;
  TinyRows tiny_rows_;
};

}  // namespace hopwave::cpu
