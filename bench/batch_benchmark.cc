#include "bench/benchmarks.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "bench/samples.h"
#include "bench/verifier.h"

namespace hopwave::bench {
namespace {

// The searches from some roots. The clock is the caller's, and so covers all that the engine does.
class Searches {
 public:
  // Proves a batch right, and keeps its level sizes, which every timed search must match.
  Searches(Subject& subject, const IdList& roots, BfsOutput output, Verifier& verifier)
      : subject_(subject), roots_(roots), proved_(SizeOf(roots.all())) {
    RunBatch(std::max(output, BfsOutput::kDistances), [&](size_t item, const BfsResult& result) {
      verifier.Check(subject.ids(), IdAt(roots.all(), item), result);
      proved_.at(item) = result.level_sizes;
    });
  }

  double TimeBatch(BfsOutput output) {
    shared_ = 0;
    const Stopwatch watch;
    RunBatch(output, [&](size_t item, const BfsResult& result) {
      Check(item, output, result);
      if (result.work.shared_by > 0) ++shared_;
    });
    return Seconds(watch.elapsed());
  }

  double TimeSingles(BfsOutput output) {
    const Stopwatch watch;
    for (size_t item = 0; item < proved_.size(); ++item) {
      hopwave::Bfs(subject_.graph(), {.sources = roots_.only(item), .output = output}, single_);
      Check(item, output, single_);
    }
    return Seconds(watch.elapsed());
  }

  // How many searches of the last timed batch shared their passes.
  size_t shared() const { return shared_; }

 private:
  void RunBatch(BfsOutput output, absl::FunctionRef<void(size_t, const BfsResult&)> take) {
    std::vector<int> answers(proved_.size());
    hopwave::BfsBatch(subject_.graph(), {.sources = roots_.all(), .output = output},
                      [&](size_t item, const BfsResult* result) {
                        if (result == nullptr) return;
                        ++answers.at(item);
                        take(item, *result);
                      });
    Require(std::ranges::count(answers, 1) == std::ssize(answers),
            "a batch did not answer each search once");
  }

  void Check(size_t item, BfsOutput output, const BfsResult& result) const {
    const std::vector<uint64_t>& levels = proved_.at(item);
    const uint64_t listed =
        output == BfsOutput::kLevelSizes ? 0 : std::reduce(levels.begin(), levels.end());
    Require(result.level_sizes == levels && SizeOf(result.vertices) == listed,
            "two searches from one root differ");
  }

  Subject& subject_;
  const IdList& roots_;
  std::vector<std::vector<uint64_t>> proved_;
  BfsResult single_;
  size_t shared_ = 0;
};

}  // namespace

void Run(const BatchBenchmark& benchmark) {
  EdgeList edges = ReadEdges(benchmark.graph);
  Verifier verifier(edges, edges.undirected);
  Subject subject(benchmark.engine, std::move(edges));
  subject.Introduce(benchmark.graph.name);
  const IdList roots(subject.ids(), subject.ChooseRoots(benchmark.roots, benchmark.graph.seed));
  Searches searches(subject, roots, std::ranges::max(benchmark.outputs), verifier);

  for (const auto& [name, output] : kOutputs) {
    if (std::ranges::count(benchmark.outputs, output) == 0) continue;
    std::vector<double> singles;
    std::vector<double> batches;
    for (int trial = 0; trial < benchmark.trials; ++trial) {
      singles.push_back(searches.TimeSingles(output));
      batches.push_back(searches.TimeBatch(output));
    }
    fmt::print(
        "{} roots verified, {}: {:.2f} ms singly, {:.2f} ms as a batch ({} shared), {:.2f}x\n",
        benchmark.roots, name, Median(singles) * 1e3, Median(batches) * 1e3, searches.shared(),
        Median(singles) / Median(batches));
  }
}

}  // namespace hopwave::bench
