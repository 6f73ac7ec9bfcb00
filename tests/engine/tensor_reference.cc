#include "tests/engine/tensor_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <utility>

namespace hopwave::testing {
namespace {

// Calls visit(position) in row-major order.
template <typename Visit>
void ForEachPosition(const Shape& shape, Visit visit) {
  Shape position(shape.size());
  for (uint64_t n = 0; n < ElementsOf(shape); ++n) {
    uint64_t rest = n;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      position[axis] = static_cast<int64_t>(rest % shape[axis]);
    }
    visit(position);
  }
}

// Axes are lined up from the right, and those of size 1 repeat.
double At(const TensorView& tensor, const Shape& position) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t i = position[position.size() - tensor.rank() + axis];
    offset += tensor.shape[axis] == 1 ? 0 : i * tensor.strides[axis];
  }
  return VisitDType(tensor.dtype, [&]<typename T>(T /*element*/) {
    return static_cast<double>(
        static_cast<Widened<T>>(reinterpret_cast<const T*>(tensor.data)[offset]));
  });
}

size_t Flat(const Shape& position, const Shape& shape) {
  size_t flat = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) flat = flat * shape[axis] + position[axis];
  return flat;
}

double Reduced(const Numbers& values, Reduce reduce) {
  if (values.empty()) return reduce == Reduce::kMul ? 1 : 0;
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  switch (reduce) {
    case Reduce::kSum:
      return sum;
    case Reduce::kMean:
      return sum / static_cast<double>(values.size());
    case Reduce::kMul:
      return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies());
    case Reduce::kMin:
      return std::ranges::min(values);
    case Reduce::kMax:
      return std::ranges::max(values);
    case Reduce::kAssign:
      break;
  }
  return values.back();
}

class RandomCall {
 public:
  explicit RandomCall(uint64_t seed) : random_(seed) {
    dtype_ = kDTypes[random_.Below(6)];
    reduce_ = static_cast<Reduce>(random_.Below(6));
    shape_.resize(1 + random_.Below(4));
    for (int64_t& size : shape_) size = OneIn(20) ? 0 : OneIn(4) ? 8 : 1 + random_.Below(3);
    dim_ = random_.Below(shape_.size());
    // Some rows are long enough to be cut into pieces.
    if (shape_.size() <= 2 && OneIn(4)) shape_[dim_] = 1000 + random_.Below(1500);
    target_ = shape_;
    target_[dim_] = 1 + random_.Below(shape_.size() <= 2 && OneIn(4) ? 700 : 4);
  }

  std::string FaultOn(Engine& engine) {
    if (OneIn(5)) return FaultInGather(engine);
    return reduce_ == Reduce::kAssign || OneIn(2) ? FaultInScatterReduce(engine)
                                                  : FaultInScatter(engine);
  }

 private:
  bool OneIn(uint32_t n) { return random_.Below(n) == 0; }
  int64_t AnyDim() { return static_cast<int64_t>(dim_ - (OneIn(2) ? shape_.size() : 0)); }

  // Its axes lie in any order, with gaps, and some only repeat.
  template <typename Draw>
  TensorView Make(DType dtype, const Shape& shape, Draw draw) {
    Shape strides(shape.size());
    std::vector<size_t> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const bool plain = OneIn(2);
    int64_t extent = 1;
    for (size_t i = 0; i < order.size(); ++i) {
      if (!plain) std::swap(order[i], order[i + random_.Below(order.size() - i)]);
      if (!plain && OneIn(4)) continue;
      strides[order[i]] = extent;
      extent *= shape[order[i]] + (plain ? 0 : random_.Below(2));
    }
    Numbers numbers(extent);
    std::ranges::generate(numbers, draw);
    return {dtype, shape, strides, kept_.emplace_back(MakeTensor(dtype, numbers)).bytes.data()};
  }

  TensorView Values(const Shape& shape) {
    return Make(dtype_, shape, [&] {
      return reduce_ == Reduce::kMul ? 2.0 * random_.Below(2) - 1 : random_.Below(9) - 4.0;
    });
  }

  TensorView Index(const Shape& shape) {
    return Make(OneIn(2) ? DType::kInt32 : DType::kInt64, shape,
                [&] { return random_.Below(target_[dim_]); });
  }

  Shape Grown(Shape shape) {
    for (int64_t& size : shape) size += OneIn(3) ? 1 : 0;
    return shape;
  }

  Shape Shrunk(Shape shape) {
    for (int64_t& size : shape) size = OneIn(3) ? 1 : size;
    return shape;
  }

  size_t TargetOf(Shape position, double index) const {
    position[dim_] = static_cast<int64_t>(index);
    return Flat(position, target_);
  }

  std::string Compare(const Tensor& got, DType dtype, const Shape& shape, Numbers right) const {
    for (double& number : right) number = IsInteger(dtype) ? std::floor(number) : number;
    if (got.dtype == dtype && got.shape == shape &&
        NumbersOf(got.view()) == NumbersOf(MakeTensor(dtype, right, shape).view())) {
      return "";
    }
    return fmt::format("reduce {} of {} {} along {} is wrong. ", static_cast<int>(reduce_),
                       NameOf(dtype), Describe(shape_), dim_);
  }

  std::string FaultInGather(Engine& engine) {
    target_ = Grown(target_);
    const GatherQuery query{Values(target_), AnyDim(), Index(shape_)};
    const Numbers input = NumbersOf(query.input);
    Numbers right;
    ForEachPosition(shape_, [&](const Shape& position) {
      right.push_back(input[TargetOf(position, At(query.index, position))]);
    });
    return Compare(Compute(engine.shared_scheduler(), Resolve(query)).out, dtype_, shape_, right);
  }

  std::string FaultInScatterReduce(Engine& engine) {
    target_ = Grown(target_);
    const ScatterReduceQuery query{
        Values(target_), AnyDim(),
        Index(shape_),   Values(reduce_ == Reduce::kAssign && OneIn(4) ? Shape() : Grown(shape_)),
        reduce_,         OneIn(2)};
    Numbers right = NumbersOf(query.input);
    std::vector<Numbers> met(right.size());
    ForEachPosition(shape_, [&](const Shape& position) {
      const size_t at = TargetOf(position, At(query.index, position));
      if (met[at].empty() && query.include_self) met[at].push_back(right[at]);
      met[at].push_back(At(query.src, position));
    });
    for (size_t at = 0; at < right.size(); ++at) {
      if (!met[at].empty()) right[at] = Reduced(met[at], reduce_);
    }
    return Compare(Compute(engine.shared_scheduler(), Resolve(query)).out, dtype_, target_, right);
  }

  std::string FaultInScatter(Engine& engine) {
    const bool flat_index = shape_.size() == 1 || OneIn(2);
    ScatterQuery query{.src = Values(shape_),
                       .index = Index(flat_index ? Shape{shape_[dim_]} : Shrunk(shape_)),
                       .dim = AnyDim(),
                       .dim_size = target_[dim_],
                       .reduce = reduce_,
                       .arg = (reduce_ == Reduce::kMin || reduce_ == Reduce::kMax) && OneIn(2)};
    if (OneIn(2)) query.weight = Values(Shrunk(shape_));
    if (query.weight && OneIn(2)) std::swap(query.src, *query.weight);

    std::vector<Numbers> met(ElementsOf(target_));
    std::vector<Numbers> sources(met.size());
    ForEachPosition(shape_, [&](const Shape& position) {
      const size_t at =
          TargetOf(position, At(query.index, flat_index ? Shape{position[dim_]} : position));
      met[at].push_back(At(query.src, position) * (query.weight ? At(*query.weight, position) : 1));
      sources[at].push_back(static_cast<double>(position[dim_]));
    });
    Numbers right;
    Numbers args;
    for (size_t at = 0; at < met.size(); ++at) {
      right.push_back(Reduced(met[at], reduce_));
      sources[at].push_back(static_cast<double>(shape_[dim_]));
      args.push_back(sources[at][std::ranges::find(met[at], right.back()) - met[at].begin()]);
    }
    const TensorResult result = Compute(engine.shared_scheduler(), Resolve(query));
    return Compare(result.out, dtype_, target_, right) +
           (query.arg ? Compare(result.arg.value(), DType::kInt64, target_, args) : "");
  }

  Random random_;
  DType dtype_;
  Reduce reduce_;
  Shape shape_;  // Of the values that move.
  size_t dim_;
  Shape target_;
  std::deque<Tensor> kept_;
};

}  // namespace

Tensor MakeTensor(DType dtype, const Numbers& numbers, std::optional<Shape> shape) {
  Tensor tensor(dtype, shape ? *std::move(shape) : Shape{std::ssize(numbers)});
  VisitDType(dtype, [&]<typename T>(T /*element*/) {
    std::ranges::transform(numbers, tensor.As<T>().begin(),
                           [](double number) { return T{static_cast<Widened<T>>(number)}; });
  });
  return tensor;
}

Numbers NumbersOf(const RowReader& rows) {
  Tensor whole(rows.dtype(), rows.shape());
  auto next = whole.bytes.begin();
  rows.ForEachPiece([&](auto piece) { next = std::ranges::copy(piece, next).out; });
  return NumbersOf(whole.view());
}

Numbers NumbersOf(const TensorView& tensor) {
  Numbers numbers;
  ForEachPosition(tensor.shape,
                  [&](const Shape& position) { numbers.push_back(At(tensor, position)); });
  return numbers;
}

std::string FaultInRandomTensorCall(Engine& engine, uint64_t seed) {
  return RandomCall(seed).FaultOn(engine);
}

std::vector<WeightedEdge> ArcsOf(const TestGraph& graph) {
  std::vector<WeightedEdge> arcs;
  const auto listed = [&](size_t i) {
    return WeightedEdge{graph.edges[i].from, graph.edges[i].to,
                        graph.weights.empty() ? 1 : graph.weights[i]};
  };
  // How often each is listed, and how early. An undirected edge counts the way with more of both.
  std::map<WeightedEdge, std::pair<size_t, size_t>> claims;
  for (size_t i = graph.edges.size(); i-- > 0;) {
    claims[listed(i)] = {claims[listed(i)].first + 1, graph.edges.size() - i};
  }
  for (size_t i = 0; i < graph.edges.size(); ++i) {
    const WeightedEdge arc = listed(i);
    const WeightedEdge mirror{arc.to, arc.from, arc.weight};
    const bool is_repeat = graph.weights.empty() && claims[arc].second != graph.edges.size() - i;
    if (graph.undirected && (is_repeat || claims[mirror] > claims[arc])) continue;
    arcs.push_back(arc);
    if (graph.undirected && arc.from != arc.to) arcs.push_back(mirror);
  }
  return arcs;
}

std::vector<WeightedEdge> GcnNormalized(const std::vector<WeightedEdge>& arcs, uint32_t vertices) {
  std::vector<WeightedEdge> scaled(vertices);
  for (uint32_t vertex = 0; vertex < vertices; ++vertex) scaled[vertex] = {vertex, vertex, 1};
  for (const WeightedEdge& arc : arcs) {
    (arc.from == arc.to ? scaled[arc.to] : scaled.emplace_back()) = arc;
  }
  Numbers degrees(vertices);
  for (const WeightedEdge& arc : scaled) degrees[arc.to] += arc.weight;
  for (WeightedEdge& arc : scaled) {
    const double both = degrees[arc.from] * degrees[arc.to];
    arc.weight = both == 0 ? 0 : arc.weight / std::sqrt(both);
  }
  return scaled;
}

Numbers AggregateOnce(const std::vector<WeightedEdge>& arcs, const Numbers& x, size_t width,
                      Reduce reduce) {
  std::vector<Numbers> met(x.size());
  for (const auto [from, to, weight] : arcs) {
    for (size_t c = 0; c < width; ++c) met[to * width + c].push_back(weight * x[from * width + c]);
  }
  Numbers y;
  for (const Numbers& values : met) y.push_back(Reduced(values, reduce));
  return y;
}

}  // namespace hopwave::testing
