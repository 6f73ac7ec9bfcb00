// Tensors as plain numbers, and serial answers for them that share nothing with the engine's way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "engine/engine.h"
#include "engine/inference.h"
#include "engine/scatter/scatter.h"
#include "tests/engine/graphs.h"

namespace hopwave::testing {

using Numbers = std::vector<double>;

inline constexpr DType kDTypes[] = {DType::kFloat32,  DType::kFloat64, DType::kFloat16,
                                    DType::kBFloat16, DType::kInt32,   DType::kInt64};

// Row-major. With no shape, it has one axis.
Tensor MakeTensor(DType dtype, const Numbers& numbers, std::optional<Shape> shape = {});
Numbers NumbersOf(const TensorView& tensor);
Numbers NumbersOf(const RowReader& rows);

// Runs one seeded random scatter, scatter-reduce or gather, of any dtype, axis, broadcasting and
// strides, on numbers whose sums are exact. Returns how the engine's answer is wrong, or "".
std::string FaultInRandomTensorCall(Engine& engine, uint64_t seed);

struct WeightedEdge {
  uint32_t from;
  uint32_t to;
  double weight;

  auto operator<=>(const WeightedEdge&) const = default;
};

// The arcs that a load is to keep, in the order of the input.
std::vector<WeightedEdge> ArcsOf(const TestGraph& graph);

// Each vertex gets one loop, and all are scaled.
std::vector<WeightedEdge> GcnNormalized(const std::vector<WeightedEdge>& arcs, uint32_t vertices);

// One hop over `x`, which has `width` numbers for each vertex.
Numbers AggregateOnce(const std::vector<WeightedEdge>& arcs, const Numbers& x, size_t width,
                      Reduce reduce);

}  // namespace hopwave::testing
