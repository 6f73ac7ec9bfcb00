#include "server/upload.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "engine/names.h"
#include "graph/csr_collector.h"
#include "graph/edge_collector.h"
#include "graph/readers/column_names.h"
#include "graph/type_collector.h"
#include "graph/vertex_collector.h"
#include "server/file_input.h"
#include "server/pieces.h"
#include "server/references.h"

namespace hopwave::server {
namespace {

using Request = v1::LoadGraphRequest;

// The weights that come beside a load's edges.
class WeightCollector {
 public:
  explicit WeightCollector(bool ignore) : ignore_(ignore) {}

  void Add(std::string_view bytes, size_t edges) {
    piece_.clear();
    UnpackField(bytes, "weights", piece_);
    edges_ += edges;
    weights_ += piece_.size();
    if (weights_ > 0 && weights_ != edges_) {
      Fail(ErrorCode::kInvalidArgument,
           "{} edges have come with {} weights; give every edge one, or none at all", edges_,
           weights_);
    }
    if (!ignore_) chunks_.AppendAll(piece_);
  }

  EdgeList AttachTo(EdgeList edges) && {
    edges.weights = std::move(chunks_);
    return edges;
  }

 private:
  bool ignore_;
  uint64_t edges_ = 0;
  uint64_t weights_ = 0;
  std::vector<double> piece_;
  Chunks<double> chunks_;
};

// Joins the EdgeChunks of one list.
class ChunkCollector {
 public:
  ChunkCollector(EdgeCollector edges, Ignored ignored)
      : edges_(std::move(edges)), weights_(ignored.weights), ignore_types_(ignored.types) {}

  void Add(const v1::EdgeChunk& chunk) {
    const IdColumn from = sources_.Decode(chunk.sources(), "sources");
    edges_.Add(from, targets_.Decode(chunk.targets(), "targets"));
    weights_.Add(chunk.weights(), SizeOf(from));
    if (!ignore_types_) AddTypes(chunk, SizeOf(from));
  }

  EdgeList Finish(Checkpoint checkpoint) && {
    EdgeList edges = std::move(weights_).AttachTo(std::move(edges_).Finish(checkpoint));
    std::move(types_).AttachTo(edges);
    return edges;
  }

 private:
  void AddTypes(const v1::EdgeChunk& chunk, size_t edges) {
    std::vector<uint32_t> indexes;
    UnpackField(chunk.types(), "types", indexes);
    if (!indexes.empty() && indexes.size() != edges) {
      Fail(ErrorCode::kInvalidArgument,
           "{} edges have come with {} types; give every edge one, or none at all", edges,
           indexes.size());
    }
    std::vector<std::optional<EdgeType>> numbers(chunk.type_names().size());
    for (const uint32_t index : indexes) {
      if (index >= numbers.size()) {
        Fail(ErrorCode::kInvalidArgument,
             "an edge has the type {}, but its chunk has {} type_names", index, numbers.size());
      }
      if (!numbers[index])
        numbers[index] = types_.Number(chunk.type_names(static_cast<int>(index)));
      types_.Add(*numbers[index]);
    }
  }

  EdgeCollector edges_;
  WeightCollector weights_;
  TypeCollector types_;
  bool ignore_types_;
  IdDecoder sources_;
  IdDecoder targets_;
};

template <typename Header>
Ignored IgnoredBy(const Header& header) {
  return {.weights = header.ignore_weights(), .types = header.ignore_types()};
}

// Calls read(FileReader&), which must take all that is left of the stream.
template <typename Message, typename Read>
void ReceiveFiles(Pieces<Message>& pieces, const DataDir* data_dir, Read read) {
  const auto next = [&]() -> const v1::FileChunk* {
    const Message* piece = pieces.Next(Message::kFile);
    return piece != nullptr ? &piece->file() : nullptr;
  };
  FileReader reader(next, data_dir);
  read(reader);
  if (next() != nullptr) {
    Fail(ErrorCode::kInvalidArgument, "the stream has more files than its header names for upload");
  }
}

EdgeList ReceiveEdges(const v1::EdgeInput& input, Pieces<Request>& pieces, Checkpoint checkpoint) {
  if (input.lists_vertices() && input.has_vertex_count()) {
    Fail(ErrorCode::kInvalidArgument, "declare the vertices by their count or by a list, not both");
  }
  EdgeCollector edges =
      input.has_vertex_count() ? EdgeCollector(0, input.vertex_count()) : EdgeCollector();
  const Request* piece = nullptr;
  if (input.lists_vertices()) {
    VertexCollector vertices;
    IdDecoder decoder;
    while ((piece = pieces.Next(Request::kVertices, Request::kEdges)) && piece->has_vertices()) {
      vertices.Add(decoder.Decode(piece->vertices(), "vertices"));
    }
    edges = EdgeCollector(std::move(vertices).Finish());
  } else {
    piece = pieces.Next(Request::kEdges);
  }
  ChunkCollector collector(std::move(edges), IgnoredBy(pieces.header()));
  for (; piece != nullptr; piece = pieces.Next(Request::kEdges)) collector.Add(piece->edges());
  return std::move(collector).Finish(checkpoint);
}

void AddNeighbors(const IdColumn& neighbors, CsrCollector& collector) {
  if (const auto* narrow = std::get_if<std::span<const uint32_t>>(&neighbors)) {
    collector.AddNeighbors(*narrow);
  } else if (const auto* wide = std::get_if<std::span<const int64_t>>(&neighbors)) {
    collector.AddNeighbors(*wide);
  } else {
    Fail(ErrorCode::kInvalidArgument, "neighbors must be uint32s or int64s, not text");
  }
}

EdgeList ReceiveCsr(const v1::CsrInput& input, Pieces<Request>& pieces) {
  CsrCollector collector(input.vertex_count());
  std::vector<uint64_t> offsets;
  IdDecoder decoder;
  WeightCollector weights(pieces.header().ignore_weights());
  while (const Request* piece = pieces.Next(Request::kCsr)) {
    offsets.clear();
    UnpackField(piece->csr().offsets(), "offsets", offsets);
    if (!offsets.empty()) collector.AddOffsets(offsets);
    const IdColumn neighbors = decoder.Decode(piece->csr().neighbors(), "neighbors");
    if (SizeOf(neighbors) > 0) AddNeighbors(neighbors, collector);
    weights.Add(piece->csr().weights(), SizeOf(neighbors));
  }
  return std::move(weights).AttachTo(std::move(collector).Finish());
}

std::optional<size_t> FindUnreadTypes(std::span<const ColumnReport> columns) {
  if (std::ranges::count(columns, ColumnRole::kType, &ColumnReport::role) > 0) return std::nullopt;
  const auto unread = std::ranges::find_if(columns, [](const ColumnReport& column) {
    return column.role == ColumnRole::kIgnored && PlainName(column.name) != "weight";
  });
  return unread != columns.end() ? std::optional(unread - columns.begin()) : std::nullopt;
}

}  // namespace

Upload ReceiveUpload(Receive<Request> receive, const DataDir* data_dir, Checkpoint checkpoint) {
  Pieces pieces(receive);
  const v1::LoadHeader& header = pieces.header();
  CheckName(header.graph(), "a graph");
  Upload upload{.graph = header.graph(),
                .options = {.undirected = header.undirected(),
                            .deduplicate = header.deduplicate(),
                            .staged = header.stage()}};
  if (header.has_file()) {
    ReceiveFiles(pieces, data_dir, [&](FileReader& files) {
      ReadResult read = files.Read(header.file(), IgnoredBy(header), checkpoint);
      upload.report = Describe(read);
      upload.edges = std::move(read.edges);
    });
  } else if (header.has_edges()) {
    upload.edges = ReceiveEdges(header.edges(), pieces, checkpoint);
  } else if (header.has_csr()) {
    upload.edges = ReceiveCsr(header.csr(), pieces);
  } else {
    Fail(ErrorCode::kInvalidArgument, "a load's header must set one of file, edges and csr");
  }
  return upload;
}

BatchUpload ReceiveBatch(Receive<v1::ChangeEdgesRequest> receive, const DataDir* data_dir,
                         Checkpoint checkpoint) {
  using Message = v1::ChangeEdgesRequest;
  Pieces pieces(receive);
  const v1::ChangeEdgesHeader& header = pieces.header();
  const Reference graph(header.graph());
  if (graph.version) {
    Fail(ErrorCode::kInvalidArgument,
         "a batch applies to whichever version is there by its turn; name the graph as NAME or "
         "NAME@staged");
  }
  if (header.add_files().has_vertex_list() || header.remove_files().has_vertex_list()) {
    Fail(ErrorCode::kInvalidArgument, "a batch takes no vertex list; its new ids become vertices");
  }

  BatchUpload batch{.graph = graph.name, .stage = graph.staged ? Stage::kStaged : Stage::kActive};
  const Ignored in_additions = IgnoredBy(header);
  const Ignored in_removals = {.weights = true, .types = header.ignore_types()};
  if (header.has_remove_files() || header.has_add_files()) {
    ReceiveFiles(pieces, data_dir, [&](FileReader& files) {
      if (header.has_remove_files()) {
        ReadResult read = files.Read(header.remove_files(), in_removals, checkpoint);
        if (!header.ignore_types()) batch.unread_column = FindUnreadTypes(read.report.columns);
        batch.edges.remove = std::move(read.edges);
      }
      if (header.has_add_files()) {
        batch.edges.add = files.Read(header.add_files(), in_additions, checkpoint).edges;
      }
    });
    return batch;
  }
  ChunkCollector removals(EdgeCollector(), in_removals);
  ChunkCollector additions(EdgeCollector(), in_additions);
  while (const Message* piece = pieces.Next(Message::kRemove, Message::kAdd)) {
    piece->has_add() ? additions.Add(piece->add()) : removals.Add(piece->remove());
  }
  batch.edges = {.add = std::move(additions).Finish(checkpoint),
                 .remove = std::move(removals).Finish(checkpoint)};
  return batch;
}

void CheckTypesOfRemovals(const BatchUpload& batch, const Catalog& catalog) {
  if (!batch.unread_column) return;
  if (catalog.Find(batch.graph, batch.stage)->info().type_names.empty()) return;
  Fail(
      ErrorCode::kInvalidArgument,
      "the graph's edges have types, and column {} of the removals is not read; choose their types "
      "with --type-column, or pass --ignore-types to remove every edge between their ends",
      *batch.unread_column + 1);
}

}  // namespace hopwave::server
