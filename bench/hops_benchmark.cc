#include "bench/benchmarks.h"

#include <deque>
#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "bench/plain_graph.h"
#include "bench/samples.h"
#include "bench/verifier.h"

namespace hopwave::bench {
namespace {

// Summed over a result, this stands for it. Checking between queries would disturb the caches.
uint64_t Fingerprint(const VertexId& id, uint64_t distance) {
  return Mix(Mix(std::hash<VertexId>()(id)) + distance);
}

class Contender {
 public:
  Contender(const HopsBenchmark& benchmark, const std::string& name, EdgeList edges)
      : benchmark_(benchmark),
        name_(name),
        plain_(edges),
        subject_(benchmark.engine, std::move(edges)) {
    subject_.Introduce(name_);
  }

  // From fresh sources.
  void RunTrial(Random& random) {
    const std::vector<uint32_t> positions =
        RandomPositions(random, subject_.ids().size(), benchmark_.queries);
    const IdList sources(subject_.ids(), positions);
    BfsQuery query{.max_depth = benchmark_.depth, .output = BfsOutput::kDistances};
    std::vector<uint64_t> fingerprints(positions.size());
    double seconds = 0;
    for (size_t i = 0; i < positions.size(); ++i) {
      query.sources = sources.only(i);
      const Stopwatch watch;
      hopwave::Bfs(subject_.graph(), query, result_);
      seconds += Seconds(watch.elapsed());
      for (size_t row = 0; row < SizeOf(result_.vertices); ++row) {
        fingerprints[i] += Fingerprint(IdAt(result_.vertices, row), result_.distances[row]);
      }
      reached_ += SizeOf(result_.vertices);
      if (result_.work.on_host) ++on_host_;
    }
    means_.push_back(seconds / benchmark_.queries);
    for (size_t i = 0; i < positions.size(); ++i) {
      Require(fingerprints[i] == RightFingerprint(positions[i]),
              "a neighbourhood differs from the plain search's");
    }
  }

  void Print(const Contender& first) const {
    const size_t queries = means_.size() * benchmark_.queries;
    fmt::print(
        "{}: {} queries of {} hops verified, {} on the host, {} vertices each: {:.2f} us a query, "
        "{:.2f}x the first\n",
        Quote(name_), queries, benchmark_.depth, on_host_, reached_ / queries, Median(means_) * 1e6,
        Median(means_) / Median(first.means_));
  }

 private:
  uint64_t RightFingerprint(uint32_t source) {
    uint64_t sum = 0;
    const std::vector<std::vector<uint32_t>> levels = plain_.Levels(source, benchmark_.depth);
    for (size_t distance = 0; distance < levels.size(); ++distance) {
      for (const uint32_t position : levels[distance]) {
        sum += Fingerprint(subject_.ids().IdAt(Position{position}), distance);
      }
    }
    return sum;
  }

  const HopsBenchmark& benchmark_;
  std::string name_;
  PlainGraph plain_;
  Subject subject_;
  BfsResult result_;
  std::vector<double> means_;  // By trial: the seconds of a query.
  uint64_t reached_ = 0;
  uint64_t on_host_ = 0;
};

}  // namespace

void Run(const HopsBenchmark& benchmark) {
  std::deque<Contender> contenders;
  for (GraphChoice graph = benchmark.graph; const std::string& name : benchmark.names) {
    graph.name = name;
    contenders.emplace_back(benchmark, name, ReadEdges(graph));
  }
  Random random(benchmark.graph.seed);
  for (int trial = 0; trial < benchmark.trials; ++trial) {
    for (Contender& contender : contenders) contender.RunTrial(random);
  }
  for (const Contender& contender : contenders) contender.Print(contenders.front());
}

}  // namespace hopwave::bench
