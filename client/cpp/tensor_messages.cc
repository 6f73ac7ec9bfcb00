#include "client/cpp/tensor_messages.h"

#include <algorithm>
#include <array>

#include "client/cpp/messages.h"

namespace hopwave::client {
namespace {

// In the order of the client's enums.
constexpr std::array kDTypes = {v1::DTYPE_FLOAT32,  v1::DTYPE_FLOAT64, v1::DTYPE_FLOAT16,
                                v1::DTYPE_BFLOAT16, v1::DTYPE_INT32,   v1::DTYPE_INT64};
constexpr std::array kReductions = {v1::REDUCE_SUM, v1::REDUCE_MEAN, v1::REDUCE_MUL,
                                    v1::REDUCE_MIN, v1::REDUCE_MAX,  v1::REDUCE_ASSIGN};

DType FromMessage(v1::DType dtype) {
  const auto position = std::ranges::find(kDTypes, dtype) - kDTypes.begin();
  CheckReply(position < std::ssize(kDTypes), "a dtype that this client does not know");
  return static_cast<DType>(position);
}

Timing FromMessage(const v1::Timing& message) {
  return {.elapsed_ms = message.elapsed_ms(), .kernel_ms = message.kernel_ms()};
}

size_t BytesInShape(const Tensor& tensor) {
  auto bytes = static_cast<int64_t>(SizeOf(tensor.dtype));
  if (std::ranges::count(tensor.shape, 0) > 0) return 0;
  for (const int64_t size : tensor.shape) {
    CheckReply(size >= 0 && !__builtin_mul_overflow(bytes, size, &bytes),
               "a tensor of an impossible shape");
  }
  return bytes;
}

void Join(const v1::Tensor& piece, Tensor& tensor) {
  if (piece.dtype() != v1::DTYPE_UNSPECIFIED) {
    tensor.dtype = FromMessage(piece.dtype());
    tensor.shape.assign(piece.shape().begin(), piece.shape().end());
    tensor.bytes.reserve(BytesInShape(tensor));
  }
  const auto data = std::as_bytes(std::span(piece.data()));
  tensor.bytes.insert(tensor.bytes.end(), data.begin(), data.end());
}

void Join(const google::protobuf::RepeatedField<uint64_t>& piece, std::vector<uint64_t>& counts) {
  counts.insert(counts.end(), piece.begin(), piece.end());
}

}  // namespace

v1::Reduce ToMessage(Reduce reduce) { return kReductions.at(static_cast<size_t>(reduce)); }

v1::Aggregation ToMessage(const Aggregation& aggregation) {
  v1::Aggregation message;
  message.set_features(CheckedFeaturesName(aggregation.features));
  message.set_reduce(ToMessage(aggregation.reduce));
  if (aggregation.norm == Norm::kGcn) message.set_norm(v1::NORM_GCN);
  message.set_hops(aggregation.hops);
  message.set_ignore_weights(aggregation.ignore_weights);
  message.set_own_rows(aggregation.own_rows);
  return message;
}

void Describe(const TensorView& tensor, v1::Tensor& message) {
  message.set_dtype(kDTypes.at(static_cast<size_t>(tensor.dtype)));
  message.mutable_shape()->Assign(tensor.shape.begin(), tensor.shape.end());
  message.mutable_strides()->Assign(tensor.strides.begin(), tensor.strides.end());
}

FeatureInfo FromMessage(const v1::FeatureInfo& message) {
  return {.name = message.name(),
          .dtype = FromMessage(message.dtype()),
          .shape = Shape(message.shape().begin(), message.shape().end()),
          .missing_rows = message.missing_rows()};
}

void Append(const v1::TensorResponse& piece, TensorResult& result) {
  Join(piece.out(), result.out);
  Join(piece.arg(), result.arg);
  if (piece.has_timing()) result.timing = FromMessage(piece.timing());
}

void Append(const v1::GetFeaturesResponse& piece, Tensor& rows) { Join(piece.rows(), rows); }

void Append(const v1::AggregateResponse& piece, AggregateResult& result) {
  Join(piece.rows(), result.rows);
  Join(piece.own_rows(), result.own_rows);
  if (piece.has_stored()) result.stored = FromMessage(piece.stored());
  if (piece.has_timing()) result.timing = FromMessage(piece.timing());
}

void Append(const v1::SampleResponse& piece, SampleResult& result) {
  AppendIds(piece.nodes(), result.nodes);
  Join(piece.row(), result.row);
  Join(piece.col(), result.col);
  Join(piece.weights(), result.weights);
  Join(piece.num_sampled_nodes(), result.num_sampled_nodes);
  Join(piece.num_sampled_edges(), result.num_sampled_edges);
  Join(piece.rows(), result.rows);
  Join(piece.own_rows(), result.own_rows);
  if (piece.has_timing()) result.timing = FromMessage(piece.timing());
}

void CheckWhole(const Tensor& tensor) {
  CheckReply(tensor.bytes.size() == BytesInShape(tensor),
             "a tensor whose data does not fit its shape");
}

void CheckWhole(const TensorResult& result) {
  for (const Tensor* tensor : {&result.out, &result.arg}) CheckWhole(*tensor);
}

void CheckWhole(const AggregateResult& result) {
  for (const Tensor* tensor : {&result.rows, &result.own_rows}) CheckWhole(*tensor);
}

void CheckWhole(const SampleResult& result) {
  for (const Tensor* tensor :
       {&result.row, &result.col, &result.weights, &result.rows, &result.own_rows}) {
    CheckWhole(*tensor);
  }
}

}  // namespace hopwave::client
