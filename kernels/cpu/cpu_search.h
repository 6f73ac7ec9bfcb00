// SearchKernels on a team of threads: decides how many of them a step is worth.
#pragma once

#include <vector>

#include "base/thread_team.h"
#include "kernels/cpu/crew.h"
#include "kernels/search_kernels.h"

namespace hopwave::cpu {

class CpuSearch final : public SearchKernels {
 public:
  explicit CpuSearch(ThreadTeam& team) : team_(team), desks_(team.size()) {}

  size_t ScratchSize(const ShardSize& shard) const override;
  void Seed(const SearchView& search, const Vertex* sources, uint32_t count, Tally* tally) override;
  void Avoid(const SearchView& search, const Vertex* vertices, uint32_t count) override;
  void PushLevels(const SearchView& search, Frontier frontier, RunLimits limits,
                  Tally* tallies) override;
  void Post(const SearchView& search, Frontier frontier, Packets outbox) override;
  void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
              Tally* tally) override;
  void Forget(const SearchView& search, uint32_t count) override;
  void Sift(const SearchView& search, Frontier entries, const Word* goals, Tally* tally) override;
  void StepBack(const SearchView& search, Frontier level, Vertex vertex, Tally* tally) override;
  void Mark(const SearchView& search, Frontier frontier) override;
  void Commit(const SearchView& search, Frontier frontier, Tally* tally) override;
  void Pull(const SearchView& search, Frontier frontier, Tally* tally) override;
  void ExportLabels(const SearchView& search, const Label* labels, const Vertex* vertices,
                    uint32_t count, Label* out) override;

 private:
  bool WorthTheTeam(const SearchView& search, uint64_t edges) const;
  uint32_t MostMarkers() const;
  void RunSweep(Sweep sweep, const SearchView& search, Frontier frontier, Tally& tally);

  // Calls work(crew) on the whole team, or on this thread alone if `edges` is too little to share.
  template <typename Work>
  void RunCrew(const SearchView& search, uint64_t edges, Work work);

  ThreadTeam& team_;
  std::vector<Desk> desks_;
};

}  // namespace hopwave::cpu
