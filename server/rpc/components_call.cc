#include "server/rpc/components_call.h"

#include "base/stopwatch.h"
#include "engine/components/components.h"
#include "server/rpc/shared_numbers.h"

namespace hopwave::server {

void Components(Served& served, Call& call, const v1::ComponentsRequest& request,
                Send<v1::ComponentsResponse> send) {
  IdDecoder avoid;
  const Filter filter = DecodeFilter(request.filter(), avoid);
  const auto graph = served.Find(request.graph());
  const auto find = request.strong() ? StrongComponents : hopwave::Components;
  const ComponentsResult result = find(*graph, filter, call.checkpoint());

  v1::ComponentsResponse piece;
  piece.set_graph_version(graph->version());
  piece.set_strong(request.strong());
  piece.set_elapsed_ms(Milliseconds(result.elapsed));
  wire::ForEachChunk(std::span(result.sizes), [&](std::span<const uint32_t> sizes) {
    piece.set_sizes(wire::Pack(sizes));
    send(piece);
  });
  if (request.omit_labels()) return;
  const CallMemory memory = served.MemoryOf(call);
  if (const auto shared = SharedNumbers(memory, graph->scheduler()).Of(std::span(result.labels))) {
    *piece.mutable_shared_labels() = *shared;
    return send(piece);
  }
  wire::ForEachChunk(std::span(result.labels), [&](std::span<const uint32_t> labels) {
    piece.set_labels(wire::Pack(labels));
    send(piece);
  });
}

}  // namespace hopwave::server
