#include <fmt/format.h>

#include "bench/benchmarks.h"
#include "bench/samples.h"
#include "engine/inference.h"

namespace hopwave::bench {
namespace {

constexpr uint32_t kLastTime = 1000;

EdgeList WithTimes(const GraphChoice& choice) {
  EdgeList edges = ReadEdges(choice);
  Random random(choice.seed);
  ColumnCollector times({"time", ColumnKind::kInt64}, nullptr);
  for (uint64_t i = 0; i < edges.chunks.entries(); ++i)
    times.AddInteger(ColumnKind::kInt64, random.Below(kLastTime));
  edges.edge_columns.push_back(std::move(times).Finish());
  return edges;
}

InferenceResult Draw(const Subject& subject, std::span<const uint32_t> seeds,
                     InferenceQuery query) {
  Array<Vertex> vertices;
  subject.graph().Find(IdList(subject.ids(), seeds).all(), vertices);
  query.seeds = vertices;
  return SampleAndAggregate(subject.graph(), query);
}

}  // namespace

// A host thread's draws are what the tests hold to the rules.
void Run(const SampleBenchmark& benchmark) {
  Subject subject(benchmark.engine, WithTimes(benchmark.graph));
  const Subject host({{.devices = "cpu"}, {.small_query_edges = kSmallQueryEdges}},
                     WithTimes(benchmark.graph));
  subject.Introduce(benchmark.graph.name);
  Random random(benchmark.graph.seed);
  std::array<std::vector<double>, 2> times;
  for (int trial = 0; trial < benchmark.trials; ++trial) {
    std::vector<uint32_t> seeds(benchmark.seeds);
    std::ranges::generate(seeds, [&] { return random.Below(subject.ids().size()); });
    InferenceQuery query{
        {.fanouts = {15, 10, 5}, .seed = random.Next(), .parts = {.columns = {{"time"}}}}};
    for (std::vector<double>& of_kind : times) {
      const InferenceResult found = Draw(subject, seeds, query);
      const InferenceResult right = Draw(host, seeds, query);
      Require(found.storage.labels == right.storage.labels &&
                  found.row->bytes == right.row->bytes && found.col->bytes == right.col->bytes &&
                  found.parts.block->bytes == right.parts.block->bytes,
              "the sample differs from a host thread's");
      of_kind.push_back(Seconds(found.timing.elapsed));
      query.time = "time";
      query.until = ColumnValues{.integers = std::vector<int64_t>(seeds.size(), kLastTime / 2)};
    }
  }
  fmt::print("{} samples of {} seeds verified: uniform {:.2f} ms, up to a time {:.2f} ms\n",
             2 * benchmark.trials, benchmark.seeds, Median(times[0]) * 1e3, Median(times[1]) * 1e3);
}

}  // namespace hopwave::bench
