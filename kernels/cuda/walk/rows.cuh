// The walk over whole rows, which are cut into pieces so that the grid shares a hub.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/walk/arcs.h"

namespace hopwave::gpu {

inline constexpr uint32_t kPieceEdges = 1024;

__device__ inline Word FromLane(Word value, uint32_t lane) {
  return __shfl_sync(kAllLanes, value, static_cast<int>(lane));
}

// Calls visit(lane) on the whole warp for each lane that is `chosen`.
template <typename Visit>
__device__ void ForEachLane(bool chosen, Visit visit) {
  for (uint32_t rest = __ballot_sync(kAllLanes, chosen); rest != 0; rest &= rest - 1) {
    visit(static_cast<uint32_t>(__ffs(static_cast<int>(rest)) - 1));
  }
}

// Some arcs of one row, by their numbers. There are none unless begin < end.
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
// A changed row is cut at the same numbers, and its last piece has all the rest.
template <typename Active, typename Visit>
__device__ void ForEachPiece(const Adjacency& side, uint32_t rows, Active active, Visit visit) {
  const auto piece_of = [&](uint32_t row, uint64_t begin) {
    const ArcRange built = side.AsBuilt(row);
    const uint64_t cut = RoundUp(begin + 1, kPieceEdges);
    const uint64_t degree = side.Degree(row);
    return Piece{row, begin - built.begin,
                 cut < built.end ? min(cut - built.begin, degree) : degree};
  };
  ForEachSpread(rows, [&](uint64_t i, bool wanted) {
    const auto row = static_cast<uint32_t>(i);
    visit(wanted && active(row) ? piece_of(row, side.offsets[row]) : Piece{});
  });
  ForEachSpread(CeilDiv(side.offsets[rows], kPieceEdges), [&](uint64_t i, bool wanted) {
    const uint64_t edge = i * kPieceEdges;
    uint32_t row = 0;
    for (uint32_t span = wanted ? rows : 0; span > 1; span -= span / 2) {
      if (side.offsets[row + span / 2] <= edge) row += span / 2;
    }
    visit(wanted && side.offsets[row] < edge && active(row) ? piece_of(row, edge) : Piece{});
  });
}

// Calls visit(row, to) for the arcs that `filter` allows, of those of a rank's `rows` that are
// active(row). A warp takes one piece after another, and adjacent lanes get adjacent arcs.
template <typename Active, typename Visit>
__device__ void WalkRows(const Adjacency& side, uint32_t rows, const EdgeFilter& filter,
                         Active active, Visit visit) {
  ForEachPiece(side, rows, active, [&](Piece own) {
    ForEachLane(own.begin < own.end, [&](uint32_t lane) {
      const auto row = static_cast<uint32_t>(FromLane(own.row, lane));
      const RowArcs arcs = side.ArcsOf(row);
      const uint64_t end = FromLane(own.end, lane);
      for (uint64_t number = FromLane(own.begin, lane) + Lane(); number < end; number += kWarp) {
        const Vertex to = RowArc(side, arcs, number).Cross(filter);
        if (to != kNoVertex) visit(row, to);
      }
    });
  });
}

}  // namespace hopwave::gpu
