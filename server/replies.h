// From the engine's answers to the API's replies. A streamed reply is sent in pieces that a client
// with default limits accepts.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>

#include "engine/engine.h"
#include "hopwave/v1/hopwave.pb.h"

namespace hopwave::server {

// Raises if the client is gone.
template <typename Message>
using Send = absl::FunctionRef<void(const Message&)>;

v1::FeatureInfo Describe(const std::string& name, const Features& features);
v1::GraphInfo Describe(const Graph& graph, Stage stage);
v1::ChangeEdgesResponse Describe(const BatchResult& batch, Stage stage);
v1::EstimateLoadResponse Describe(const MemoryEstimate& estimate);
v1::DescribeServerResponse Describe(const Engine& engine);

// `take` may keep each chunk's contents.
void ForEachIdChunk(const IdColumn& ids, absl::FunctionRef<void(v1::VertexIds&)> take);

void SendVertices(const Graph& graph, Send<v1::ListVerticesResponse> send);
void SendSearch(const Graph& graph, const BfsResult& result, BfsOutput output,
                Send<v1::BfsResponse> send);
void SendExpansion(const Graph& graph, uint64_t degree_sum, std::span<const uint32_t> neighbors,
                   Send<v1::ExpandFrontierResponse> send);

}  // namespace hopwave::server
