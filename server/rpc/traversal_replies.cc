#include "server/rpc/traversal_replies.h"

#include <grpc/grpc.h>

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "proto/columns.h"
#include "proto/wire.h"
#include "server/rpc/shared_numbers.h"

namespace hopwave::server {
namespace {

// gRPC's default limit at a client, less room for tags and lengths.
constexpr size_t kOneMessageBytes = GRPC_DEFAULT_MAX_RECV_MESSAGE_LENGTH - 256;

constexpr size_t kItemBytes = sizeof(ReachStatus) + sizeof(int32_t);

using SendPiece = Send<v1::BfsResponse>;

template <typename Response>
void PutTypeNames(const Graph& graph, Response& piece) {
  piece.mutable_type_names()->Add(graph.info().type_names.begin(), graph.info().type_names.end());
}

// The last piece is the caller's to send.
void WriteSummary(const BfsResult& result, v1::BfsResponse& piece, SendPiece send) {
  std::span<const uint64_t> levels = result.level_sizes;
  v1::BfsSummary& summary = *piece.mutable_summary();
  summary.set_reached(std::reduce(levels.begin(), levels.end()));
  if (result.target_distance) summary.set_target_distance(*result.target_distance);
  summary.set_truncated(result.truncated);
  summary.set_elapsed_ms(Milliseconds(result.elapsed));
  v1::SearchWork& work = *summary.mutable_work();
  work.set_edges(result.work.edges);
  work.set_push_levels(result.work.push_levels);
  work.set_pull_levels(result.work.pull_levels);
  work.set_on_host(result.work.on_host);
  work.set_shared_by(result.work.shared_by);

  constexpr size_t kLevelsPerPiece = 65'536;
  while (true) {
    const auto some = levels.first(std::min(levels.size(), kLevelsPerPiece));
    piece.mutable_summary()->mutable_level_sizes()->Add(some.begin(), some.end());
    levels = levels.subspan(some.size());
    if (levels.empty()) return;
    send(piece);
  }
}

// Returns whether all the columns were lent.
bool LendReached(const BfsResult& result, bool with_parents, const SharedNumbers& numbers,
                 v1::BfsResponse& piece) {
  const auto vertices = numbers.Of(result.vertices, result.wide[0]);
  const auto distances = vertices ? numbers.DistancesOf(result.level_sizes) : std::nullopt;
  const auto parents =
      distances && with_parents ? numbers.Of(result.parents, result.wide[1]) : std::nullopt;
  if (!(with_parents ? parents : distances)) return false;
  *piece.mutable_vertices()->mutable_shared_int64s() = *vertices;
  *piece.mutable_shared_distances() = *distances;
  if (parents) *piece.mutable_parents()->mutable_shared_int64s() = *parents;
  return true;
}

// `distances` and `parents` are empty if they were not asked for.
template <typename Id>
void SendReached(std::span<const Id> vertices, std::span<const uint32_t> distances,
                 std::span<const Id> parents, v1::BfsResponse& piece, SendPiece send) {
  const auto row_bytes = [&](size_t i) {
    return wire::EncodedSize(vertices[i]) + (distances.empty() ? 0 : sizeof(uint32_t)) +
           (parents.empty() ? 0 : wire::EncodedSize(parents[i]));
  };
  wire::ForEachChunk(vertices.size(), row_bytes, [&](auto part) {
    wire::PutIds(part(vertices), *piece.mutable_vertices());
    piece.set_distances(wire::Pack(part(distances)));
    if (!parents.empty()) wire::PutIds(part(parents), *piece.mutable_parents());
    send(piece);
  });
}

template <typename Id>
void SendEdges(std::span<const Id> sources, std::span<const Id> targets,
               std::span<const EdgeType> types, v1::BfsResponse& piece, SendPiece send) {
  const auto row_bytes = [&](size_t i) {
    return wire::EncodedSize(sources[i]) + wire::EncodedSize(targets[i]) + sizeof(EdgeType);
  };
  wire::ForEachChunk(sources.size(), row_bytes, [&](auto part) {
    v1::SubgraphEdges& edges = *piece.mutable_edges();
    wire::PutIds(part(sources), *edges.mutable_sources());
    wire::PutIds(part(targets), *edges.mutable_targets());
    edges.set_types(wire::Pack(part(types)));
    send(piece);
  });
}

// Fills `piece` with the whole answer, but flushes it before it would pass `room` bytes. The last
// piece is the caller's to send.
void WriteReach(const Graph& graph, bool paths, const ReachResult& result, size_t room,
                v1::ReachResponse& piece, absl::FunctionRef<void()> flush) {
  piece.set_graph_version(graph.version());
  piece.set_elapsed_ms(Milliseconds(result.elapsed));
  piece.set_items_on_devices(result.items_on_devices);
  piece.set_unknown_ids(result.unknown_ids);
  piece.set_truncated(result.truncated);
  size_t used = 0;
  const auto write = [&](size_t rows, auto row_bytes, auto put) {
    for (size_t begin = 0, end = 0; begin < rows; begin = end) {
      while (end < rows && used + row_bytes(end) <= room) used += row_bytes(end++);
      put(begin, end - begin);
      if (end == rows) break;
      flush();
      used = 0;
    }
  };

  if (paths) {
    PutTypeNames(graph, piece);
    used = piece.ByteSizeLong();
  }
  static_assert(static_cast<int>(ReachStatus::kUnknownVertex) == v1::REACH_STATUS_UNKNOWN_VERTEX);
  const auto put_items = [&](size_t begin, size_t count) {
    piece.set_statuses(wire::Pack(std::span(result.statuses).subspan(begin, count)));
    if (!result.hops.empty())
      piece.set_hops(wire::Pack(std::span(result.hops).subspan(begin, count)));
  };
  write(result.statuses.size(), [](size_t) { return kItemBytes; }, put_items);
  const auto put_costs = [&](size_t begin, size_t count) {
    piece.set_costs(wire::Pack(std::span(result.costs).subspan(begin, count)));
  };
  write(result.costs.size(), [](size_t) { return sizeof(double); }, put_costs);
  if (!paths) return;

  const auto write_vertices = [&](auto ids) {
    const auto put_ids = [&](size_t begin, size_t count) {
      wire::PutIds(ids.subspan(begin, count), *piece.mutable_path_vertices());
    };
    write(ids.size(), [&](size_t i) { return wire::EncodedSize(ids[i]); }, put_ids);
  };
  std::visit(write_vertices, result.path_vertices);
  const auto put_types = [&](size_t begin, size_t count) {
    piece.set_path_types(wire::Pack(std::span(result.path_types).subspan(begin, count)));
  };
  write(result.path_types.size(), [](size_t) { return sizeof(EdgeType); }, put_types);

  for (const PathColumn& column : result.path_columns) {
    const auto put_cells = [&](size_t begin, size_t count) {
      ColumnValues values{column.name, column.type->kind};
      for (size_t i = begin; i < begin + count; ++i)
        column.type->AppendValue(column.cells[i], values);
      wire::PutValues(values, std::identity(), *piece.add_path_columns());
    };
    const auto cell_bytes = [&](size_t i) {
      return column.type->texts ? wire::EncodedSize(column.type->TextOf(column.cells[i]))
                                : sizeof(Cell);
    };
    used += 2 * wire::EncodedSize(column.name);
    if (column.cells.empty()) put_cells(0, 0);
    write(column.cells.size(), cell_bytes, put_cells);
  }
}

void FailAsTooLarge() {
  Fail(ErrorCode::kResourceExhausted,
       "the answer takes more than the {} of one message; call ReachStream, or ask for less",
       FormatBytes(GRPC_DEFAULT_MAX_RECV_MESSAGE_LENGTH));
}

}  // namespace

void SendSearch(const Graph& graph, const DecodedBfs& search, const BfsResult& result,
                const CallMemory& memory, SendPiece send) {
  v1::BfsResponse piece;
  const BfsQuery& query = search.query();
  const bool subgraph = query.subgraph != Subgraph::kNone;
  piece.set_graph_version(graph.version());
  if (subgraph) PutTypeNames(graph, piece);
  WriteSummary(result, piece, send);
  const bool lists = query.output != BfsOutput::kLevelSizes && SizeOf(result.vertices) > 0;
  if (!search.joined() || !lists) send(piece);

  const auto send_reached = [&]<typename Column>(Column vertices) {
    if (!lists) return;
    const bool parents = query.output == BfsOutput::kParents;
    if (LendReached(result, parents, {memory, graph.scheduler()}, piece)) return send(piece);
    Array<uint32_t> counted(result.distances.empty() ? vertices.size() : 0);
    FillDistances(result.level_sizes, counted);
    const auto distances = (counted.empty() ? result.distances : std::span<const uint32_t>(counted))
                               .first(search.omits_distances() ? 0 : vertices.size());
    SendReached(vertices, distances, parents ? std::get<Column>(result.parents) : Column(), piece,
                send);
  };
  std::visit(send_reached, result.vertices);

  const auto send_edges = [&]<typename Column>(Column sources) {
    if (!subgraph || sources.empty()) return;
    SendEdges(sources, std::get<Column>(result.edge_targets), result.edge_types, piece, send);
  };
  std::visit(send_edges, result.edge_sources);
}

void SendBatchItem(const Graph& graph, const DecodedBfs& search, size_t item,
                   const BfsResult* result, const CallMemory& memory,
                   Send<v1::BfsBatchResponse> send) {
  v1::BfsBatchResponse message;
  const auto send_piece = [&](v1::BfsResponse& piece) {
    message.set_item(static_cast<uint32_t>(item));
    message.mutable_piece()->Swap(&piece);  // For the empty one that the last send left.
    send(message);
  };
  if (result != nullptr) return SendSearch(graph, search, *result, memory, send_piece);
  message.set_item(static_cast<uint32_t>(item));
  message.set_unknown_source(true);
  send(message);
}

void SendReach(const Graph& graph, bool paths, const ReachResult& result,
               Send<v1::ReachResponse> send) {
  v1::ReachResponse piece;
  WriteReach(graph, paths, result, wire::kChunkBytes, piece, [&] { send(piece); });
  send(piece);
}

void CheckFitsOneMessage(size_t items) {
  if (items * kItemBytes > kOneMessageBytes) FailAsTooLarge();
}

void FillReach(const Graph& graph, bool paths, const ReachResult& result,
               v1::ReachResponse& response) {
  WriteReach(graph, paths, result, kOneMessageBytes, response, FailAsTooLarge);
}

void SendCheapest(const Graph& graph, const CheapestResult& result,
                  Send<v1::CheapestResponse> send) {
  v1::CheapestResponse piece;
  piece.set_graph_version(graph.version());
  piece.set_elapsed_ms(Milliseconds(result.elapsed));
  piece.set_truncated(result.truncated);
  piece.set_on_host(result.on_host);
  if (result.costs.empty()) return send(piece);
  std::array<IdStorage, 2> storage;
  const IdColumn all_parents = graph.ids().Resolve(result.parents, storage[0]);
  const auto send_rows = [&]<typename Column>(Column vertices) {
    const auto parents = std::get<Column>(all_parents);
    const auto row_bytes = [&](size_t i) {
      return sizeof(double) + wire::EncodedSize(vertices[i]) +
             (parents.empty() ? 0 : wire::EncodedSize(parents[i]));
    };
    wire::ForEachChunk(vertices.size(), row_bytes, [&](auto part) {
      wire::PutIds(part(vertices), *piece.mutable_vertices());
      wire::PutIds(part(parents), *piece.mutable_parents());
      piece.set_costs(wire::Pack(part(std::span(result.costs))));
      send(piece);
    });
  };
  std::visit(send_rows, graph.ids().Resolve(result.vertices, storage[1]));
}

void SendExpansion(const Graph& graph, uint64_t degree_sum, std::span<const uint32_t> neighbors,
                   Send<v1::ExpandFrontierResponse> send) {
  v1::ExpandFrontierResponse piece;
  piece.set_graph_version(graph.version());
  piece.set_degree_sum(degree_sum);
  wire::ForEachChunk(neighbors, [&](std::span<const uint32_t> words) {
    piece.set_neighbors(wire::Pack(words));
    send(piece);
  });
}

}  // namespace hopwave::server
