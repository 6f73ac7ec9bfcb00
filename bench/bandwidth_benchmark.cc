#include "bench/benchmarks.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/bits.h"
#include "base/fail.h"
#include "base/memory.h"
#include "base/stopwatch.h"
#include "bench/samples.h"

namespace hopwave::bench {
namespace {

// A core keeps more lines in flight along several streams than along one.
constexpr size_t kStreams = 8;
constexpr size_t kWordsPerLine = kCacheLine / sizeof(Word);
constexpr size_t kWordsPerTask = (size_t{1} << 20) / sizeof(Word);

// One word of each cache line, which fetches them all.
Word SumOfLines(const Word* words) {
  constexpr size_t kStreamWords = kWordsPerTask / kStreams;
  Word sum = 0;
  for (size_t i = 0; i < kStreamWords; i += kWordsPerLine) {
    for (size_t stream = 0; stream < kStreams; ++stream) sum += words[stream * kStreamWords + i];
  }
  return sum;
}

}  // namespace

void Run(const BandwidthBenchmark& benchmark) {
  ThreadTeam team(benchmark.threads);
  const Array<Word> words(benchmark.mebibytes * kWordsPerTask, 1);
  double seconds = INFINITY;
  for (int trial = 0; trial < benchmark.trials; ++trial) {
    std::atomic<Word> lines = 0;
    const Stopwatch watch;
    team.ForEachRange(words.size(), kWordsPerTask, [&](int /*member*/, IndexRange task) {
      lines += SumOfLines(&words[task.begin]);
    });
    seconds = std::min(seconds, Seconds(watch.elapsed()));
    if (lines != words.size() / kWordsPerLine) Fail(ErrorCode::kInternal, "lines were not read");
  }
  fmt::print("{} threads read {:.1f} GB/s\n", benchmark.threads,
             static_cast<double>(words.size() * sizeof(Word)) / seconds / 1e9);
}

}  // namespace hopwave::bench
