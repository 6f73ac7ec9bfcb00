#include "tensor/operations.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

TensorView WithAnAxis(const TensorView& view) {
  return view.rank() == 0 ? view.Stretched({1}) : view;
}

size_t AxisOf(int64_t dim, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  if (dim < -axes || dim >= axes) {
    Fail(ErrorCode::kInvalidArgument, "dim is {}, but must be from {} to {}", dim, -axes, axes - 1);
  }
  return dim < 0 ? dim + axes : dim;
}

void CheckIndexType(const TensorView& index) {
  if (IsInteger(index.dtype)) return;
  Fail(ErrorCode::kInvalidArgument, "index is {}, but must be int64 or int32", NameOf(index.dtype));
}

void CheckSameType(const TensorView& src, const TensorView& other, std::string_view name) {
  if (src.dtype == other.dtype) return;
  Fail(ErrorCode::kInvalidArgument, "src is {} and {} is {}; convert them to one dtype",
       NameOf(src.dtype), name, NameOf(other.dtype));
}

// PyTorch's rule: equal ranks, and an index that is no larger, except along `free_axis`.
void CheckWithin(const TensorView& index, const TensorView& outer, std::string_view name,
                 std::optional<size_t> free_axis) {
  if (index.rank() != outer.rank()) {
    Fail(ErrorCode::kInvalidArgument,
         "index has the shape {} and {} has {}, but they must have as many axes",
         Describe(index.shape), name, Describe(outer.shape));
  }
  for (size_t axis = 0; axis < index.rank(); ++axis) {
    if (axis == free_axis || index.shape[axis] <= outer.shape[axis]) continue;
    Fail(ErrorCode::kInvalidArgument,
         "index of shape {} must be no larger than {} of shape {} along axis {}",
         Describe(index.shape), name, Describe(outer.shape), axis);
  }
}

// torch_scatter's rule: the axes of an index are the first ones, or a lone one lies along `dim`.
TensorView StretchIndex(const TensorView& index, size_t dim, const Shape& shape) {
  if (index.rank() > shape.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "index of shape {} must have no more axes than src of shape {}", Describe(index.shape),
         Describe(shape));
  }
  TensorView stretched{index.dtype, shape, Shape(shape.size(), 0), index.data};
  for (size_t own = 0; own < index.rank(); ++own) {
    const size_t axis = index.rank() == 1 ? dim : own;
    if (index.shape[own] == 1) continue;
    if (index.shape[own] != shape[axis]) {
      Fail(ErrorCode::kInvalidArgument,
           "index of shape {} does not broadcast to src of shape {}: along axis {} it has {}",
           Describe(index.shape), Describe(shape), axis, index.shape[own]);
    }
    stretched.strides[axis] = index.strides[own];
  }
  return stretched;
}

// As in PyTorch, an empty index is not looked at.
Indexing IndexInto(const TensorView& input, int64_t dim, const TensorView& index) {
  Indexing indexing{.index = WithAnAxis(index),
                    .dim = AxisOf(dim, input.rank()),
                    .target = input.shape,
                    .given_index = index};
  if (index.elements() > 0) {
    CheckIndexType(index);
    CheckWithin(indexing.index, input, "input", indexing.dim);
  }
  return indexing;
}

void CheckSize(const Indexing& indexing, const Shape& result, size_t element_bytes) {
  if (ElementsOf(result) > HostBudget().limit() / element_bytes) {
    Fail(ErrorCode::kResourceExhausted,
         "a result of shape {} would not fit in the server's {} of memory; check dim_size and the "
         "index",
         Describe(result), FormatBytes(HostBudget().limit()));
  }
  HostBudget().Require(ElementsOf(result) * element_bytes);
  if (indexing.index.elements() > kMaxValues) {
    Fail(ErrorCode::kInvalidArgument,
         "the shape {} holds more than the {} values that one call may move; split it",
         Describe(indexing.index.shape), kMaxValues);
  }
}

// Returns the greatest value, or -1 if there is none.
template <typename Index>
int64_t CheckValues(std::span<const Index> values, const Indexing& indexing, const Shape& shape) {
  const uint64_t limit = indexing.open_ended ? INT64_MAX : indexing.target[indexing.dim];
  uint64_t greatest = 0;  // A negative value is a huge one here.
  for (const Index value : values) greatest = std::max(greatest, static_cast<uint64_t>(value));
  if (values.empty()) return -1;
  if (greatest < limit) return static_cast<int64_t>(greatest);

  const auto bad = std::ranges::find_if(
      values, [&](Index value) { return static_cast<uint64_t>(value) >= limit; });
  Shape position = RowMajorStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    position[axis] = (bad - values.begin()) / position[axis] % shape[axis];
  }
  Fail(ErrorCode::kInvalidArgument, "index{} is {}, which is out of range: it must be {}",
       Describe(position), *bad,
       *bad < 0 ? "at least 0"
                : fmt::format("below {}, the size along axis {}", limit, indexing.dim));
}

}  // namespace

ScatterSpec Resolve(const ScatterAddQuery& query) {
  if (query.src.rank() != 2) {
    Fail(ErrorCode::kInvalidArgument,
         "src has the shape {}, but must be [E, D]; scatter takes other shapes",
         Describe(query.src.shape));
  }
  if (query.index.shape != Shape{query.src.shape[0]}) {
    Fail(ErrorCode::kInvalidArgument,
         "index has the shape {}, but must be [{}], with one entry for each row of src",
         Describe(query.index.shape), query.src.shape[0]);
  }
  ScatterSpec spec = Resolve(
      ScatterQuery{.src = query.src, .index = query.index, .dim = 0, .dim_size = query.dim_size});
  spec.indexing.given_index = query.index;  // It counts even if the rows have no columns.
  return spec;
}

ScatterSpec Resolve(const ScatterQuery& query) {
  if (query.reduce == Reduce::kAssign) {
    Fail(ErrorCode::kInvalidArgument,
         "scatter does not assign; use scatter_reduce, which starts from an input");
  }
  if (query.arg && query.reduce != Reduce::kMin && query.reduce != Reduce::kMax) {
    Fail(ErrorCode::kInvalidArgument, "only min and max have an arg");
  }
  if (query.dim_size.value_or(0) < 0) {
    Fail(ErrorCode::kInvalidArgument, "dim_size is {}, but must be at least 0", *query.dim_size);
  }
  CheckIndexType(query.index);
  Shape shape = query.src.shape;
  if (query.weight) {
    CheckSameType(query.src, *query.weight, "weight");
    shape = BroadcastShapes(shape, "src", query.weight->shape, "weight");
  }
  if (shape.empty())
    Fail(ErrorCode::kInvalidArgument, "src is a scalar, and so has no axis to scatter along");

  const size_t dim = AxisOf(query.dim, shape.size());
  ScatterSpec spec{.indexing = {.index = StretchIndex(query.index, dim, shape),
                                .dim = dim,
                                .target = shape,
                                .open_ended = !query.dim_size,
                                .given_index = query.index},
                   .src = query.src.Stretched(shape),
                   .reduce = query.reduce,
                   .arg = query.arg};
  if (query.weight) spec.weight = query.weight->Stretched(shape);
  // As in torch_scatter, an index that is broadcast to nothing is not looked at.
  if (ElementsOf(shape) == 0) spec.indexing.given_index = spec.indexing.index;
  spec.indexing.target[dim] = query.dim_size.value_or(0);
  CheckSize(spec);
  return spec;
}

ScatterSpec Resolve(const ScatterReduceQuery& query) {
  const TensorView input = WithAnAxis(query.input);
  const bool assign = query.reduce == Reduce::kAssign;
  ScatterSpec spec{.indexing = IndexInto(input, query.dim, query.index),
                   .src = WithAnAxis(query.src),
                   .input = input,
                   .reduce = query.reduce,
                   .prior = query.include_self && !assign ? Prior::kIncluded : Prior::kFallback,
                   .scalar = query.input.rank() == 0};
  CheckSameType(query.src, input, "input");
  const TensorView& index = spec.indexing.index;
  if (assign && query.src.rank() == 0) spec.src = query.src.Stretched(index.shape);
  if (index.elements() > 0) {
    CheckWithin(index, spec.src, "src", std::nullopt);
    spec.src.shape = index.shape;
  }
  CheckSize(spec);
  return spec;
}

GatherSpec Resolve(const GatherQuery& query) {
  const TensorView input = WithAnAxis(query.input);
  GatherSpec spec{IndexInto(input, query.dim, query.index), input};
  CheckSize(spec.indexing, query.index.shape, BytesOf(input.dtype));
  return spec;
}

void CheckSize(const ScatterSpec& spec) {
  CheckSize(spec.indexing, spec.indexing.target,
            BytesOf(spec.src.dtype) + (spec.arg ? sizeof(int64_t) : 0));
}

void CheckIndex(Indexing& indexing) {
  const TensorView index = indexing.given_index.Unrepeated();
  Tensor storage;
  const std::byte* const values = RowMajorBytes(index, storage).data();
  const auto check = [&]<typename Index>(Index /*value*/) {
    return CheckValues<Index>({reinterpret_cast<const Index*>(values), index.elements()}, indexing,
                              index.shape);
  };
  const int64_t greatest = index.dtype == DType::kInt32 ? check(int32_t{}) : check(int64_t{});
  if (indexing.open_ended) indexing.target[indexing.dim] = greatest + 1;
  indexing.open_ended = false;
}

}  // namespace hopwave
