// ArcKernels on a team of threads.

#include "base/thread_team.h"
#include "kernels/paths/arc_kernels.h"

namespace hopwave::cpu {
namespace {

class CpuArcs final : public ArcKernels {
 public:
  explicit CpuArcs(ThreadTeam& team) : team_(team) {}

  void Fill(const ArcListing& listing, uint64_t slots) override { FillEach(listing, slots); }
  void Fill(const CellLookup& lookup, uint64_t slots) override { FillEach(lookup, slots); }

 private:
  void FillEach(auto work, uint64_t slots) {
    constexpr size_t kSlotsPerTask = size_t{1} << 13;
    team_.ForEachIndex(slots, kSlotsPerTask, [work](uint64_t slot) { work.Fill(slot); });
  }

  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::ArcKernels> hopwave::ArcKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuArcs>(threads.team);
}
