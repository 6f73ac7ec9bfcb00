// The weights of a graph's edges, as they are collected.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "base/fail.h"
#include "graph/chunks.h"

namespace hopwave {

// Both raise kInvalidArgument for a NaN, which would spoil every sum that it entered.
inline void AppendWeights(std::span<const double> piece, Chunks<double>& weights) {
  const auto nan = std::ranges::find_if(piece, [](double weight) { return std::isnan(weight); });
  if (nan != piece.end()) {
    Fail(
        ErrorCode::kInvalidArgument,
        "the weight of edge {} is NaN; give it a number, leave the edge out, or ignore the weights",
        weights.entries() + (nan - piece.begin()));
  }
  weights.AppendAll(piece);
}

inline void AppendWeight(double weight, Chunks<double>& weights) {
  std::isnan(weight) ? AppendWeights({&weight, 1}, weights) : weights.Append(weight);
}

}  // namespace hopwave
