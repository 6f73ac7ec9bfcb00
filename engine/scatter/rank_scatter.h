// A rank's share of the work that needs no other rank. Each function allocates all that it needs
// before its first kernel, and those that return a time return that of their kernels.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>

#include "sharding/shard.h"
#include "tensor/row_form.h"

namespace hopwave {

// By rank. Jobs add to it.
using KernelTimes = std::span<std::chrono::nanoseconds>;

// A scatter in its RowForm. The ranks take equal runs of the result's rows.
struct ScatterTask {
  DType dtype;
  Reduce reduce;
  Prior prior;
  uint32_t rows;
  uint32_t width;
  std::span<const uint32_t> keys;
  bool sorted;
  RowForm::Product operands;
  ItemPositions positions;
  std::span<std::byte> out;  // Holds the prior values, if there are any.
  std::span<int64_t> args;   // Empty if they are not wanted.
};

std::chrono::nanoseconds ScatterOnRank(Rank& rank, const ScatterTask& task);

// Row i of `out` is row keys[i] of `input`. The ranks take equal runs of `out`.
struct GatherTask {
  uint64_t row_bytes;
  std::span<const std::byte> input;
  std::span<const uint32_t> keys;
  std::span<std::byte> out;
};

std::chrono::nanoseconds GatherOnRank(Rank& rank, const GatherTask& task);

// Fills in the degrees of the rank's own vertices.
void MeasureOnRank(Rank& rank, const Shard& shard, bool weighted, std::span<InDegree> degrees);

// The owner of targets[i] fills the entries [offsets[i], offsets[i + 1]) with that many of its
// in-edges. `sources` and `weights` start at entry offsets[0].
struct SampleTask {
  std::span<const Vertex> targets;
  std::span<const uint64_t> offsets;
  uint64_t seed;
  std::span<Vertex> sources;
  std::span<double> weights;  // Empty if they are not wanted.
};

std::chrono::nanoseconds SampleOnRank(Rank& rank, const Shard& shard, const SampleTask& task);

}  // namespace hopwave
