// As messages.h, for tensor.proto and features.proto. Not part of the library's interface.
#pragma once

#include "client/cpp/inference.h"
#include "client/cpp/types.h"
#include "hopwave/v1/features.pb.h"

namespace hopwave::client {

// Nothing for a shape that no tensor has.
std::optional<size_t> BytesIn(DType dtype, const Shape& shape);

v1::Aggregation ToMessage(const Aggregation& aggregation);
v1::Guests ToMessage(const Guests& guests);
// All that release 0.1.0 does not know of.
v1::SampleRequest OptionsOf(const SampleQuery& query);

// A sample, as its pieces come.
struct SampleAnswer : SampleResult {
  SampleResult Finish() &&;

  Tensor block;
  std::vector<v1::SamplePart> parts;
};

// Sets all but the data.
void Describe(const TensorView& tensor, v1::Tensor& message);

// Each adds the next piece of a streamed reply. They raise kInternal if it is malformed.
void Append(const v1::TensorResponse& piece, TensorResult& result);
void Append(const v1::GetFeaturesResponse& piece, Tensor& rows);
void Append(const v1::AggregateResponse& piece, AggregateResult& result);
void Append(const v1::SampleResponse& piece, SampleAnswer& result);

// For when a reply has ended. They raise kInternal unless every tensor's bytes fill its shape.
void CheckWhole(const Tensor& tensor);
void CheckWhole(const TensorResult& result);
void CheckWhole(const AggregateResult& result);
void CheckWhole(const SampleAnswer& result);

}  // namespace hopwave::client
