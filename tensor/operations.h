// The rules of the stateless operations, which bring them all to one form.
//
// Resolve() reads no element, so a request can be refused before its data has arrived. It raises
// kInvalidArgument for a broken rule, and kResourceExhausted for a result that would not fit.
#pragma once

#include <cstdint>
#include <optional>

#include "tensor/reduce.h"
#include "tensor/tensor.h"

namespace hopwave {

// Broadcasting lets a few bytes ask for any amount of work. This is the most values that one
// operation may move.
inline constexpr uint64_t kMaxValues = uint64_t{1} << 36;

// Rows of `src` [E, D] are added into [dim_size, D].
struct ScatterAddQuery {
  TensorView src;
  TensorView index;
  std::optional<int64_t> dim_size;
};

// As in torch_scatter, on src * weight.
struct ScatterQuery {
  TensorView src;
  TensorView index;
  int64_t dim = -1;
  std::optional<int64_t> dim_size;
  Reduce reduce = Reduce::kSum;
  std::optional<TensorView> weight;
  bool arg = false;
};

// As in PyTorch, and so is the next.
struct ScatterReduceQuery {
  TensorView input;
  int64_t dim = 0;
  TensorView index;
  TensorView src;
  Reduce reduce = Reduce::kSum;
  bool include_self = true;
};

struct GatherQuery {
  TensorView input;
  int64_t dim = 0;
  TensorView index;
};

// Each position of `index` names an element of the target: the one at the same position but along
// `dim`, where it is the index's value.
struct Indexing {
  TensorView index;
  size_t dim = 0;
  Shape target;
  bool open_ended = false;  // target[dim] is yet to be found, from the greatest index.
  TensorView given_index;   // Before it was broadcast.
};

// The target is the result. `src` and `weight` have the shape of the index.
struct ScatterSpec {
  Indexing indexing;
  TensorView src;
  std::optional<TensorView> weight;
  std::optional<TensorView> input;  // Of the target's shape, unless `prior` is kNone.
  Reduce reduce = Reduce::kSum;
  Prior prior = Prior::kNone;
  bool arg = false;
  bool scalar = false;  // The result's one axis is to be dropped.
};

// The target is the input, and the result has the shape of the given index.
struct GatherSpec {
  Indexing indexing;
  TensorView input;
};

ScatterSpec Resolve(const ScatterAddQuery& query);
ScatterSpec Resolve(const ScatterQuery& query);
ScatterSpec Resolve(const ScatterReduceQuery& query);
GatherSpec Resolve(const GatherQuery& query);

// Resolve() does this, but an open-ended target must be checked again once it is settled.
void CheckSize(const ScatterSpec& spec);

// Raises kInvalidArgument for the first index that is out of range, with its position and value.
// Settles an open-ended target.
void CheckIndex(Indexing& indexing);

}  // namespace hopwave
