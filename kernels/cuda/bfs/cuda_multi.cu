// BatchKernels on a GPU.

#include "kernels/cuda/grid.cuh"

namespace hopwave::gpu {
namespace {

constexpr uint32_t kPieceEdges = 1024;

// In a pull, a lane reads this many edges of its own piece. The warp shares out the rest.
constexpr uint32_t kSoloEdges = 32;

__device__ Word FromLane(Word value, uint32_t lane) {
  return __shfl_sync(kAllLanes, value, static_cast<int>(lane));
}

__device__ Word OrOverWarp(Word bits) {
#pragma unroll
  for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
    bits |= FromLane(bits, Lane() ^ distance);
  }
  return bits;
}

// Calls visit(lane) on the whole warp for each lane that is `chosen`.
template <typename Visit>
__device__ void ForEachLane(bool chosen, Visit visit) {
  for (uint32_t rest = __ballot_sync(kAllLanes, chosen); rest != 0; rest &= rest - 1) {
    visit(static_cast<uint32_t>(__ffs(static_cast<int>(rest)) - 1));
  }
}

// Some edges of one row, which may be none.
struct Piece {
  uint32_t row;
  uint64_t begin;
  uint64_t end;
};

// Calls visit(i, wanted), with an i to a lane, for all i < count and a few that are not `wanted`.
// Hubs lie side by side, so a warp's numbers lie far apart.
template <typename Visit>
__device__ void ForEachSpread(uint64_t count, Visit visit) {
  const uint64_t warps = max(CeilDiv(count, kWarp), min(count, uint64_t{gridDim.x} * kWarps));
  ForEachByWarp(warps, [&](uint64_t i) { visit(Lane() * warps + i, Lane() * warps + i < count); });
}

// Calls visit(piece), with a piece to a lane, for the edges of the rows that are active(row). A row
// is cut wherever an edge's number is a multiple of kPieceEdges, so that the grid shares a hub.
// Each piece but a row's first starts at such an edge, and so no list of them need be made.
template <typename Active, typename Visit>
__device__ void ForEachPiece(const BatchView& batch, const Adjacency& side, Active active,
                             Visit visit) {
  const auto piece_of = [&](uint32_t row, uint64_t begin) {
    return Piece{row, begin, min(side.offsets[row + 1], RoundUp(begin + 1, kPieceEdges))};
  };
  ForEachSpread(batch.rows, [&](uint64_t i, bool wanted) {
    const auto row = static_cast<uint32_t>(i);
    visit(wanted && active(row) ? piece_of(row, side.offsets[row]) : Piece{});
  });
  ForEachSpread(CeilDiv(side.offsets[batch.rows], kPieceEdges), [&](uint64_t i, bool wanted) {
    const uint64_t edge = i * kPieceEdges;
    uint32_t row = 0;
    for (uint32_t span = wanted ? batch.rows : 0; span > 1; span -= span / 2) {
      if (side.offsets[row + span / 2] <= edge) row += span / 2;
    }
    visit(wanted && side.offsets[row] < edge && active(row) ? piece_of(row, edge) : Piece{});
  });
}

__global__ void PutKernel(Word* words, Vertex base, const BatchMark* marks, uint32_t count) {
  ForEachIndex(count, [&](uint64_t i) { words[marks[i].vertex - base] = marks[i].searches; });
}

__global__ void PushKernel(const __grid_constant__ BatchView batch, Adjacency side) {
  const auto searches_at = [&](uint32_t row) { return batch.frontier[batch.base + row]; };
  const auto active = [&](uint32_t row) { return searches_at(row) != 0; };
  ForEachPiece(batch, side, active, [&](Piece own) {
    const Word own_searches = own.begin < own.end ? searches_at(own.row) : 0;
    ForEachLane(own_searches != 0, [&](uint32_t lane) {
      const Word searches = FromLane(own_searches, lane);
      const uint64_t end = FromLane(own.end, lane);
#pragma unroll 4
      for (uint64_t edge = FromLane(own.begin, lane) + Lane(); edge < end; edge += kWarp) {
        if (!batch.types.Allows(side, edge)) continue;
        Atomics::FetchOr(batch.next[side.neighbors[edge]], searches);
      }
    });
  });
}

// The searches at the far ends of kItems edges, `stride` apart, as far as they are before `end`.
__device__ Word SearchesAt(const BatchView& batch, const Adjacency& side, uint64_t first,
                           uint32_t stride, uint64_t end) {
  Vertex neighbors[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const uint64_t edge = first + item * stride;
    neighbors[item] =
        edge < end && batch.types.Allows(side, edge) ? side.neighbors[edge] : kNoVertex;
  }
  Word searches = 0;
#pragma unroll
  for (const Vertex neighbor : neighbors) {
    searches |= neighbor != kNoVertex ? batch.frontier[neighbor] : 0;
  }
  return searches;
}

// A piece does not look for the searches that its row's other pieces have found by then.
__global__ void PullKernel(const __grid_constant__ BatchView batch, Adjacency side, Word running) {
  const auto unseen_at = [&](uint32_t row) { return running & ~batch.seen[row]; };
  const auto active = [&](uint32_t row) { return unseen_at(row) != 0; };
  ForEachPiece(batch, side, active, [&](Piece own) {
    Word& next = batch.next[batch.base + own.row];
    const Word wanted = own.begin < own.end ? unseen_at(own.row) & ~Atomics::Load(next) : 0;
    Word found = 0;
    uint64_t edge = own.begin;
    const uint64_t end = own.end;
    const uint64_t solo_end = min(end, edge + kSoloEdges);
    for (; edge < solo_end && (wanted & ~found) != 0; edge += kItems) {
      found |= SearchesAt(batch, side, edge, 1, end);
    }
    ForEachLane(edge < end && (wanted & ~found) != 0, [&](uint32_t lane) {
      Word missing = FromLane(wanted & ~found, lane);
      const uint64_t stop = FromLane(end, lane);
      for (uint64_t at = FromLane(edge, lane); at < stop && missing != 0; at += kItems * kWarp) {
        missing &= ~OrOverWarp(SearchesAt(batch, side, at + Lane(), kWarp, stop));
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

// Returns the searches to which the row is new, and adds to the degree sums of a BatchTally.
__device__ Word SettleRow(const BatchView& batch, BatchLevel level, uint32_t row, uint64_t& edges,
                          uint64_t& closed_edges) {
  const Word seen = batch.seen[row];
  const Word fresh = batch.next[batch.base + row] & ~seen;
  const bool passes = fresh != 0 && batch.Passes(row, level);
  batch.next[batch.base + row] = 0;
  batch.seen[row] = seen | fresh;
  batch.frontier[batch.base + row] = passes ? fresh : 0;
  if (passes) edges += batch.forward.Degree(row);
  if (fresh != 0 && (level.running & ~(seen | fresh)) == 0) {
    closed_edges += batch.backward.Degree(row);
  }
  return fresh;
}

__device__ void AddOverWarp(uint64_t& total, uint64_t own) {
  const uint64_t sum = InclusiveWarpSum(own);
  if (Lane() == kWarp - 1 && sum > 0) Atomics::FetchAdd(total, sum);
}

// A warp settles 64 rows, and a lane then has the finds of the searches Lane() and Lane() + kWarp.
__global__ void SettleKernel(const __grid_constant__ BatchView batch, BatchLevel level,
                             BatchTally* tally) {
  uint64_t edges = 0;
  uint64_t closed_edges = 0;
  uint64_t counts[2] = {};
  ForEachByWarp(batch.own_words(), [&](uint64_t word) {
    const uint32_t row = static_cast<uint32_t>(word) * kWordBits + Lane();
    Word first = SettleRow(batch, level, row, edges, closed_edges);
    Word second = SettleRow(batch, level, row + kWarp, edges, closed_edges);
    if (__any_sync(kAllLanes, (first | second) != 0) == 0) return;
    first = TransposeOverWarp(first);
    second = TransposeOverWarp(second);
#pragma unroll
    for (uint32_t half = 0; half < 2; ++half) {
      const Word found = (first >> half * kWarp & kAllLanes) | second >> half * kWarp << kWarp;
      counts[half] += __popcll(found);
      if (found == 0) continue;
      batch.ForEachPlaneOf(level.distance, [&](uint32_t plane) {
        batch.Digit(plane, Lane() + half * kWarp, word) |= found;
      });
    }
  });
#pragma unroll
  for (uint32_t half = 0; half < 2; ++half) {
    if (counts[half] > 0) Atomics::FetchAdd(tally->vertices[Lane() + half * kWarp], counts[half]);
  }
  AddOverWarp(tally->edges, edges);
  AddOverWarp(tally->closed_edges, closed_edges);
}

__global__ void ListKernel(const __grid_constant__ BatchView batch, uint32_t search,
                           uint32_t levels, const Label* labels, uint64_t* cursors, Label* out) {
  ForEachByWarp(CeilDiv(batch.own_words(), kWarp), [&](uint64_t group) {
    const uint32_t word = static_cast<uint32_t>(group) * kWarp + Lane();
    for (uint32_t distance = 0; distance < levels; ++distance) {
      Word found = word < batch.own_words() ? ~Word{0} : 0;
      for (uint32_t plane = 0; plane < batch.planes && found != 0; ++plane) {
        found &= batch.Digit(plane, search, word) ^ BatchView::Flip(plane, distance);
      }
      uint64_t at = ReserveByWarp(cursors[distance], __popcll(found));
      for (; found != 0; found &= found - 1) {
        out[at++] =
            labels[batch.base + word * kWordBits + __ffsll(static_cast<int64_t>(found)) - 1];
      }
    }
  });
}

class CudaBatch final : public BatchKernels {
 public:
  explicit CudaBatch(const LaunchTarget& target) : target_(target) {
    Preload(PutKernel, PushKernel, PullKernel, SettleKernel, ListKernel);
  }

  void Put(Word* words, Vertex base, const BatchMark* marks, uint32_t count) override {
    if (count > 0) Run(PutKernel, ShapeFor(target_, count), words, base, marks, count);
  }

  void Push(const BatchView& batch) override {
    for (uint32_t side = 0; side < batch.forward.sides; ++side) {
      Run(PushKernel, ShapeOfThreads(target_, batch.rows), batch, batch.forward.side[side]);
    }
  }

  void Pull(const BatchView& batch, Word running) override {
    for (uint32_t side = 0; side < batch.backward.sides; ++side) {
      Run(PullKernel, ShapeOfThreads(target_, batch.rows), batch, batch.backward.side[side],
          running);
    }
  }

  // A warp ends with 66 atomic adds, so it is given many rows.
  void Settle(const BatchView& batch, BatchLevel level, BatchTally* tally) override {
    Run(SettleKernel, ShapeFor(target_, batch.rows / 8), batch, level, tally);
  }

  void List(const BatchView& batch, uint32_t search, uint32_t levels, const Label* labels,
            uint64_t* cursors, Label* out) override {
    Run(ListKernel, ShapeOfThreads(target_, batch.own_words()), batch, search, levels, labels,
        cursors, out);
  }

 private:
  LaunchTarget target_;
};

}  // namespace

std::unique_ptr<BatchKernels> LoadBatchKernels(const LaunchTarget& target) {
  return std::make_unique<CudaBatch>(target);
}

}  // namespace hopwave::gpu
