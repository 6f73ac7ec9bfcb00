// From the engine's answers to the API's replies. A streamed reply is sent in pieces that a client
// with default limits accepts.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/engine.h"
#include "hopwave/v1/hopwave.pb.h"

namespace hopwave::server {

// Leaves the message empty, for the next piece. Raises if the client is gone.
template <typename Message>
using Send = absl::FunctionRef<void(Message&)>;

v1::FeatureInfo Describe(const Graph& graph, const std::string& name, const Features& features);
v1::GraphInfo Describe(const Graph& graph, Stage stage);
v1::ChangeEdgesResponse Describe(const BatchResult& batch, Stage stage);
v1::DescribeServerResponse Describe(const Engine& engine);

// `take` may keep each chunk's contents.
void ForEachIdChunk(const IdColumn& ids, absl::FunctionRef<void(v1::VertexIds&)> take);
void ForEachVertexChunk(const Graph& graph, size_t count, absl::FunctionRef<Label(size_t)> label_at,
                        absl::FunctionRef<void(v1::VertexIds&)> take);

// Lists the vertices at label_at(0) to label_at(count - 1), in at least one piece.
template <typename Response>
void SendVerticesAt(const Graph& graph, size_t count, absl::FunctionRef<Label(size_t)> label_at,
                    Send<Response> send) {
  Response piece;
  piece.set_graph_version(graph.version());
  if (count == 0) send(piece);
  ForEachVertexChunk(graph, count, label_at, [&](v1::VertexIds& chunk) {
    piece.mutable_vertices()->Swap(&chunk);
    send(piece);
  });
}

}  // namespace hopwave::server
