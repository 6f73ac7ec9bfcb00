#include "client/cpp/tensor_messages.h"

#include <algorithm>

#include "client/cpp/messages.h"

namespace hopwave::client {
namespace {

Timing FromMessage(const v1::Timing& message) {
  return {.elapsed_ms = message.elapsed_ms(), .kernel_ms = message.kernel_ms()};
}

size_t BytesInShape(const Tensor& tensor) {
  const std::optional<size_t> bytes = BytesIn(tensor.dtype, tensor.shape);
  CheckReply(bytes.has_value(), "a tensor of an impossible shape");
  return *bytes;
}

void Join(const v1::Tensor& piece, Tensor& tensor) {
  if (piece.dtype() != v1::DTYPE_UNSPECIFIED) {
    const std::optional dtype = wire::TryDecode<DType>(piece.dtype());
    CheckReply(dtype.has_value(), "a dtype that this client does not know");
    tensor.dtype = *dtype;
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

std::optional<size_t> BytesIn(DType dtype, const Shape& shape) {
  auto bytes = static_cast<int64_t>(std::ranges::count(shape, 0) > 0 ? 0 : SizeOf(dtype));
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) return std::nullopt;
  }
  return bytes;
}

v1::Aggregation ToMessage(const Aggregation& aggregation) {
  v1::Aggregation message;
  message.set_features(CheckedText(aggregation.features, "the feature matrix's name"));
  message.set_reduce(wire::Encode<v1::Reduce>(aggregation.reduce));
  if (aggregation.norm == Norm::kGcn) message.set_norm(v1::NORM_GCN);
  message.set_hops(aggregation.hops);
  message.set_ignore_weights(aggregation.ignore_weights);
  message.set_own_rows(aggregation.own_rows);
  return message;
}

void Describe(const TensorView& tensor, v1::Tensor& message) {
  message.set_dtype(wire::Encode<v1::DType>(tensor.dtype));
  message.mutable_shape()->Assign(tensor.shape.begin(), tensor.shape.end());
  message.mutable_strides()->Assign(tensor.strides.begin(), tensor.strides.end());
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
  if (piece.has_stored()) result.stored = wire::Read<FeatureInfo>(piece.stored());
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
