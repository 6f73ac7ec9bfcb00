// MultiKernels on a GPU.

#include "kernels/bfs/multi_kernels.h"
#include "kernels/cuda/walk/rows.cuh"

namespace hopwave::gpu {
namespace {

// In a pull, a lane reads this many edges of its own piece. The warp shares out the rest.
constexpr uint32_t kSoloEdges = 32;

__device__ Word OrOverWarp(Word bits) {
#pragma unroll
  for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
    bits |= FromLane(bits, Lane() ^ distance);
  }
  return bits;
}

__global__ void PutKernel(Word* words, Vertex base, const MultiMark* marks, uint32_t count) {
  ForEachIndex(count, [&](uint64_t i) { words[marks[i].vertex - base] = marks[i].searches; });
}

__global__ void PushWordsKernel(const __grid_constant__ MultiView multi,
                                const __grid_constant__ Adjacency side) {
  const auto searches_at = [&](uint32_t row) { return multi.frontier[multi.base + row]; };
  const auto active = [&](uint32_t row) { return searches_at(row) != 0; };
  WalkRows(side, multi.rows, multi.filter, active,
           [&](uint32_t row, Vertex to) { Atomics::FetchOr(multi.next[to], searches_at(row)); });
}

// The searches at the far ends of kItems edges, `stride` apart, as far as they are before `end`.
__device__ Word SearchesAt(const MultiView& multi, const Adjacency& side, const RowArcs& row,
                           uint64_t first, uint32_t stride, uint64_t end) {
  Vertex neighbors[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const uint64_t edge = first + item * stride;
    neighbors[item] = edge < end ? RowArc(side, row, edge).Cross(multi.filter) : kNoVertex;
  }
  Word searches = 0;
#pragma unroll
  for (const Vertex neighbor : neighbors) {
    searches |= neighbor != kNoVertex ? multi.frontier[neighbor] : 0;
  }
  return searches;
}

// A piece does not look for the searches that its row's other pieces have found by then.
__global__ void PullWordsKernel(const __grid_constant__ MultiView multi,
                                const __grid_constant__ Adjacency side, Word running) {
  const auto unseen_at = [&](uint32_t row) { return running & ~multi.seen[row]; };
  const auto active = [&](uint32_t row) { return unseen_at(row) != 0; };
  ForEachPiece(side, multi.rows, active, [&](Piece own) {
    Word& next = multi.next[multi.base + own.row];
    const Word wanted = own.begin < own.end ? unseen_at(own.row) & ~Atomics::Load(next) : 0;
    Word found = 0;
    uint64_t edge = own.begin;
    const RowArcs arcs = side.ArcsOf(own.row);
    const uint64_t end = own.end;
    const uint64_t solo_end = min(end, edge + kSoloEdges);
    for (; edge < solo_end && (wanted & ~found) != 0; edge += kItems) {
      found |= SearchesAt(multi, side, arcs, edge, 1, end);
    }
    ForEachLane(edge < end && (wanted & ~found) != 0, [&](uint32_t lane) {
      Word missing = FromLane(wanted & ~found, lane);
      const uint64_t stop = FromLane(end, lane);
      const RowArcs shared = side.ArcsOf(static_cast<uint32_t>(FromLane(own.row, lane)));
      for (uint64_t at = FromLane(edge, lane); at < stop && missing != 0; at += kItems * kWarp) {
        missing &= ~OrOverWarp(SearchesAt(multi, side, shared, at + Lane(), kWarp, stop));
      }
      if (Lane() == lane) found = wanted & ~missing;
    });
    if (found != 0) Atomics::FetchOr(next, found);
  });
}

// The low halves of a warp's words are a square of bits, and so are the high. This transposes both.
__device__ Word TransposeOverWarp(Word bits) {
#pragma unroll
  for (uint32_t half = kWarp / 2; half > 0; half /= 2) {
    const Word low = ~Word{0} / ((Word{1} << half) + 1);
    const Word other = FromLane(bits, Lane() ^ half);
    bits = (Lane() & half) != 0 ? (bits & ~low) | (other & ~low) >> half
                                : (bits & low) | (other & low) << half;
  }
  return bits;
}

// Returns the searches to which the row is new, and adds to the degree sums of a MultiReport.
__device__ Word CommitRow(const MultiView& multi, MultiLevel level, uint32_t row, uint64_t& edges,
                          uint64_t& closed_edges) {
  const Word seen = multi.seen[row];
  const Word fresh = multi.next[multi.base + row] & ~seen;
  const bool passes = fresh != 0 && multi.Passes(row, level);
  multi.next[multi.base + row] = 0;
  multi.seen[row] = seen | fresh;
  multi.frontier[multi.base + row] = passes ? fresh : 0;
  if (passes) edges += multi.forward.Degree(row);
  if (fresh != 0 && (level.running & ~(seen | fresh)) == 0) {
    closed_edges += multi.backward.Degree(row);
  }
  return fresh;
}

__device__ void AddOverWarp(uint64_t& total, uint64_t own) {
  const uint64_t sum = InclusiveWarpSum(own);
  if (Lane() == kWarp - 1 && sum > 0) Atomics::FetchAdd(total, sum);
}

// A warp commits 64 rows, and a lane then has the finds of the searches Lane() and Lane() + kWarp.
__global__ void CommitKernel(const __grid_constant__ MultiView multi, MultiLevel level,
                             MultiReport* report) {
  uint64_t edges = 0;
  uint64_t closed_edges = 0;
  uint64_t counts[2] = {};
  ForEachByWarp(multi.own_words(), [&](uint64_t word) {
    const uint32_t row = static_cast<uint32_t>(word) * kWordBits + Lane();
    Word first = CommitRow(multi, level, row, edges, closed_edges);
    Word second = CommitRow(multi, level, row + kWarp, edges, closed_edges);
    if (__any_sync(kAllLanes, (first | second) != 0) == 0) return;
    first = TransposeOverWarp(first);
    second = TransposeOverWarp(second);
#pragma unroll
    for (uint32_t half = 0; half < 2; ++half) {
      const Word found = (first >> half * kWarp & kAllLanes) | second >> half * kWarp << kWarp;
      counts[half] += __popcll(found);
      if (found == 0) continue;
      multi.ForEachPlaneOf(level.distance, [&](uint32_t plane) {
        multi.Digit(plane, Lane() + half * kWarp, word) |= found;
      });
    }
  });
#pragma unroll
  for (uint32_t half = 0; half < 2; ++half) {
    if (counts[half] > 0) Atomics::FetchAdd(report->vertices[Lane() + half * kWarp], counts[half]);
  }
  AddOverWarp(report->edges, edges);
  AddOverWarp(report->closed_edges, closed_edges);
}

__global__ void ListKernel(const __grid_constant__ MultiView multi, uint32_t search,
                           uint32_t levels, const Label* labels, uint64_t* cursors, Label* out) {
  ForEachByWarp(CeilDiv(multi.own_words(), kWarp), [&](uint64_t group) {
    const uint32_t word = static_cast<uint32_t>(group) * kWarp + Lane();
    for (uint32_t distance = 0; distance < levels; ++distance) {
      Word found = word < multi.own_words() ? ~Word{0} : 0;
      for (uint32_t plane = 0; plane < multi.planes && found != 0; ++plane) {
        found &= multi.Digit(plane, search, word) ^ MultiView::Flip(plane, distance);
      }
      uint64_t at = ReserveByWarp(cursors[distance], __popcll(found));
      for (; found != 0; found &= found - 1) {
        out[at++] =
            labels[multi.base + word * kWordBits + __ffsll(static_cast<int64_t>(found)) - 1];
      }
    }
  });
}

class CudaMulti final : public MultiKernels {
 public:
  explicit CudaMulti(const LaunchTarget& target) : target_(target) {
    Preload(PutKernel, PushWordsKernel, PullWordsKernel, CommitKernel, ListKernel);
  }

  void Put(Word* words, Vertex base, const MultiMark* marks, uint32_t count) override {
    if (count > 0) Run(PutKernel, ShapeFor(target_, count), words, base, marks, count);
  }

  void Push(const MultiView& multi) override {
    for (uint32_t side = 0; side < multi.forward.sides; ++side) {
      Run(PushWordsKernel, ShapeOfThreads(target_, multi.rows), multi, multi.forward.side[side]);
    }
  }

  void Pull(const MultiView& multi, Word running) override {
    for (uint32_t side = 0; side < multi.backward.sides; ++side) {
      Run(PullWordsKernel, ShapeOfThreads(target_, multi.rows), multi, multi.backward.side[side],
          running);
    }
  }

  // A warp ends with 66 atomic adds, so it is given many rows.
  void Commit(const MultiView& multi, MultiLevel level, MultiReport* report) override {
    Run(CommitKernel, ShapeFor(target_, multi.rows / 8), multi, level, report);
  }

  void List(const MultiView& multi, uint32_t search, uint32_t levels, const Label* labels,
            uint64_t* cursors, Label* out) override {
    Run(ListKernel, ShapeOfThreads(target_, multi.own_words()), multi, search, levels, labels,
        cursors, out);
  }

 private:
  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::MultiKernels> hopwave::MultiKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaMulti>(target);
}
