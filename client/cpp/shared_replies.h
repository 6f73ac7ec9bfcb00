// Copying out the parts of a reply that are in shared memory. Not part of the library's interface.
#pragma once

#include "client/cpp/inference.h"
#include "client/cpp/sharing.h"
#include "client/cpp/tensor_messages.h"
#include "client/cpp/traversal.h"
#include "client/cpp/types.h"
#include "hopwave/v1/hopwave.pb.h"

namespace hopwave::client {

// Each goes after the Append() of the same piece.
void AppendShared(const CallSharing& from, const v1::TensorResponse& piece, TensorResult& result);
void AppendShared(const CallSharing& from, const v1::GetFeaturesResponse& piece, Tensor& rows);
void AppendShared(const CallSharing& from, const v1::AggregateResponse& piece,
                  AggregateResult& result);
void AppendShared(const CallSharing& from, const v1::SampleResponse& piece, SampleAnswer& result);
void AppendShared(const CallSharing& from, const v1::BfsResponse& piece, BfsResult& result);
void AppendShared(const CallSharing& from, const v1::ComponentsResponse& piece,
                  ComponentsResult& result);

}  // namespace hopwave::client
