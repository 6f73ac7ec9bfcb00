#include "bench/benchmarks.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "bench/plain_graph.h"
#include "bench/samples.h"
#include "engine/reach/reach.h"

namespace hopwave::bench {
namespace {

struct Figures {
  std::vector<double> batches;  // The seconds of each call.
  std::vector<double> singles;
  uint64_t on_devices = 0;
  uint64_t sharing_launches = 0;
  uint64_t reachable = 0;
};

// Each trial has fresh pairs, which find nothing of theirs in the caches.
void RunTrial(Subject& subject, PlainGraph& plain, Random& random, int pairs, bool as_batch,
              Figures& figures) {
  const std::vector<uint32_t> from = RandomPositions(random, subject.ids().size(), pairs);
  const std::vector<uint32_t> to = RandomPositions(random, subject.ids().size(), pairs);
  const IdList sources(subject.ids(), from);
  const IdList targets(subject.ids(), to);

  std::vector<int32_t> hops;
  ReachResult result;
  const auto ask = [&](const ReachQuery& query) {
    hopwave::Reach(subject.graph(), query, result);
    hops.insert(hops.end(), result.hops.begin(), result.hops.end());
    figures.on_devices += result.items_on_devices;
    figures.sharing_launches += result.items_sharing_launches;
    figures.reachable += std::ranges::count(result.statuses, ReachStatus::kReachable);
    return Seconds(result.elapsed);
  };
  if (as_batch) {
    figures.batches.push_back(ask({.sources = sources.all(), .targets = targets.all()}));
  } else {
    for (int i = 0; i < pairs; ++i) {
      figures.singles.push_back(ask({.sources = sources.only(i), .targets = targets.only(i)}));
    }
  }
  Require(hops == plain.Hops(from, to), "a pair's hops differ from the plain search's");
}

}  // namespace

void Run(const ReachBenchmark& benchmark) {
  EdgeList edges = ReadEdges(benchmark.graph);
  PlainGraph plain(edges);
  Subject subject(benchmark.engine, std::move(edges));
  subject.Introduce(benchmark.graph.name);

  Random random(benchmark.graph.seed);
  Figures figures;
  for (int trial = 0; trial < benchmark.trials; ++trial) {
    for (const bool as_batch : {true, false}) {
      RunTrial(subject, plain, random, benchmark.pairs, as_batch, figures);
    }
  }
  fmt::print("{} pairs verified, {} reachable, {} on the devices, {} of those a block to a pair\n",
             2 * figures.singles.size(), figures.reachable, figures.on_devices,
             figures.sharing_launches);
  fmt::print("{:.2f} us a pair in batches of {}; singly p50 {:.2f} us, p99 {:.2f} us\n",
             Median(figures.batches) / benchmark.pairs * 1e6, benchmark.pairs,
             Median(figures.singles) * 1e6, Percentile(figures.singles, 99) * 1e6);
}

}  // namespace hopwave::bench
