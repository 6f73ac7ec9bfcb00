#include "client/cpp/tensor_messages.h"

#include <algorithm>

#include "client/cpp/messages.h"
#include "client/cpp/traversal_messages.h"
#include "proto/columns.h"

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

v1::Guests ToMessage(const Guests& guests) {
  v1::Guests message;
  const auto put = [](const VertexIds& ids, v1::VertexIds& to) { PutIds(ids, 0, ids.size(), to); };
  if (guests.sources.size() > 0) put(guests.sources, *message.mutable_sources());
  if (guests.targets.size() > 0) put(guests.targets, *message.mutable_targets());
  PutTexts(guests.types, "an edge's type", message.mutable_types());
  message.mutable_weights()->Assign(guests.weights.begin(), guests.weights.end());
  for (const ColumnValues& values : guests.columns) {
    CheckValues(values);
    wire::PutValues(values, std::identity(), *message.add_columns());
  }
  for (const Guests::Rows& given : guests.rows) {
    v1::NewRows& rows = *message.add_rows();
    rows.set_features(CheckedText(given.features, "the feature matrix's name"));
    put(given.vertices, *rows.mutable_vertices());
    Describe(given.rows, *rows.mutable_rows());
    rows.mutable_rows()->set_data(wire::Pack(given.rows.bytes));
  }
  return message;
}

v1::SampleRequest OptionsOf(const SampleQuery& query) {
  v1::SampleRequest message;
  for (const auto& [type, fanouts] : query.type_fanouts) {
    v1::TypeFanouts& one = *message.add_type_fanouts();
    one.set_type(CheckedText(type, "an edge's type"));
    one.mutable_fanouts()->Assign(fanouts.begin(), fanouts.end());
  }
  if (query.direction != Direction::kIn)
    message.set_direction(wire::Encode<v1::Direction>(query.direction));
  message.set_weight(CheckedText(query.weight, "a column's name"));
  message.set_disjoint(query.disjoint);
  message.set_time(CheckedText(query.time, "a column's name"));
  if (query.until) {
    CheckValues(*query.until);
    wire::PutValues(*query.until, std::identity(), *message.mutable_until());
  }
  message.set_latest(query.latest);
  for (const std::string& name : query.columns)
    message.add_columns()->set_name(CheckedText(name, "a column's name"));
  for (const std::string& name : query.features)
    message.add_features()->set_name(CheckedText(name, "the feature matrix's name"));
  return message;
}

SampleResult SampleAnswer::Finish() && {
  for (const v1::SamplePart& part : parts) {
    const std::optional dtype = wire::TryDecode<DType>(part.dtype());
    CheckReply(dtype.has_value(), "a dtype that this client does not know");
    Tensor tensor{*dtype, {part.shape().begin(), part.shape().end()}};
    const size_t size = BytesInShape(tensor);
    CheckReply(size <= block.bytes.size() && part.offset() <= block.bytes.size() - size,
               "a part that is outside its block");
    tensor.bytes.assign(block.bytes.data() + part.offset(),
                        block.bytes.data() + part.offset() + size);
    if (part.kind() == v1::SamplePart::KIND_TYPES) {
      types = std::move(tensor);
    } else if (part.kind() == v1::SamplePart::KIND_BATCH) {
      batch = std::move(tensor);
    } else {
      (part.kind() == v1::SamplePart::KIND_FEATURES ? features : columns)[part.name()] =
          std::move(tensor);
    }
  }
  return std::move(*this);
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

void Append(const v1::SampleResponse& piece, SampleAnswer& result) {
  AppendIds(piece.nodes(), result.nodes);
  Join(piece.row(), result.row);
  Join(piece.col(), result.col);
  Join(piece.weights(), result.weights);
  Join(piece.num_sampled_nodes(), result.num_sampled_nodes);
  Join(piece.num_sampled_edges(), result.num_sampled_edges);
  Join(piece.block(), result.block);
  result.parts.insert(result.parts.end(), piece.parts().begin(), piece.parts().end());
  result.type_names.insert(result.type_names.end(), piece.type_names().begin(),
                           piece.type_names().end());
  for (const v1::ColumnValues& values : piece.texts()) {
    std::vector<std::string>& texts = result.texts[values.name()];
    texts.insert(texts.end(), values.text().begin(), values.text().end());
  }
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

void CheckWhole(const SampleAnswer& result) {
  for (const Tensor* tensor :
       {&result.row, &result.col, &result.weights, &result.rows, &result.own_rows, &result.block}) {
    CheckWhole(*tensor);
  }
}

}  // namespace hopwave::client
