// ForestKernels on a team of threads.

#include "kernels/components/forest_kernels.h"
#include "kernels/cpu/walk/rows.h"

namespace hopwave::cpu {
namespace {

using SharedForest = Forest<Atomics>;

// For WalkRows(). It keeps nothing for a row but its vertex.
struct ArcJoiner {
  template <typename Steps>
  Word Rows(uint32_t first_row) const {
    Word outside = 0;
    for (uint32_t i = 0; i < kWordBits; ++i) {
      outside |= Word{forest.IsOutside(giant, forest.base + first_row + i)} << i;
    }
    return outside;
  }

  Vertex Begin(uint32_t row) const { return forest.base + row; }
  void Fetch(Vertex to) const { Prefetch(forest.labels + to); }

  bool Cross(uint32_t /*row*/, Vertex from, auto burst) const {
    burst([&](Vertex to) {
      if (forest.IsOpen(to)) forest.Join(from, to);
    });
    return true;
  }

  SharedForest forest;
  Vertex giant;
};

class CpuForest final : public ForestKernels {
 public:
  explicit CpuForest(ThreadTeam& team) : team_(team) {}

  void Isolate(const ForestView& view) override {
    Sweep(view, view.rows / kWordBits, [](auto& forest, uint32_t word) { forest.Isolate(word); });
  }

  void JoinSecondArcs(const ForestView& view) override {
    Sweep(view, view.rows,
          [](auto& forest, uint32_t row) { forest.JoinSecondArcs(forest.base + row); });
  }

  void JoinArcsOutside(const ForestView& view, Vertex giant) override {
    WalkRows(team_, view.edges, view.rows, view.filter, ArcJoiner{{view}, giant});
  }

  void Plant(const ForestView& view) override {
    Sweep(view, view.vertices, [](auto& forest, Vertex vertex) { forest.Plant(vertex); });
  }

  void Rejoin(const ForestView& view, const Vertex* own_parents, ForestReport* report) override {
    Sweep(view, view.vertices, [=](auto& forest, Vertex vertex) {
      forest.Rejoin(vertex, own_parents[vertex], *report);
    });
  }

  void FlattenAndSample(const ForestView& view, ForestReport* report) override {
    Sweep(view, view.vertices, [](auto& forest, Vertex vertex) { forest.Flatten(vertex); });
    Sweep(view, ForestReport::kSamples,
          [=](auto& forest, uint32_t i) { forest.Sample(i, *report); });
  }

 private:
  // Calls step(forest, i) for each i < count, roughly in order, so that most paths are short.
  void Sweep(const ForestView& view, uint32_t count, auto step) {
    constexpr size_t kPerTask = size_t{1} << 14;
    team_.ForEachRange(count, kPerTask, [&](int /*member*/, IndexRange range) {
      const SharedForest forest{view};
      for (size_t i = range.begin; i < range.end; ++i) step(forest, static_cast<uint32_t>(i));
    });
  }

  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::ForestKernels> hopwave::ForestKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuForest>(threads.team);
}
