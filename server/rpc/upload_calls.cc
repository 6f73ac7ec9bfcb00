#include "server/rpc/handlers.h"

#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "graph/csr_collector.h"
#include "graph/edge_collector.h"
#include "graph/readers/odd_rows.h"
#include "graph/type_collector.h"
#include "graph/vertex_collector.h"
#include "graph/weights.h"
#include "server/process/graph_log.h"
#include "server/rpc/file_input.h"
#include "server/rpc/pieces.h"
#include "server/rpc/references.h"
#include "server/rpc/replies.h"

namespace hopwave::server {
namespace {

using Request = v1::LoadGraphRequest;

// The weights that come beside a load's edges.
class WeightCollector {
 public:
  explicit WeightCollector(const ReadOptions& options)
      : ignore_(options.ignore_weights), chunks_(options.store) {}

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
    if (!ignore_) AppendWeights(piece_, chunks_);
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
  ChunkCollector(EdgeCollector edges, const ReadOptions& options)
      : edges_(std::move(edges)),
        weights_(options),
        types_(options.store),
        ignore_types_(options.ignore_types) {
    edges_.HoldIn(options.store);
  }

  void Add(const v1::EdgeChunk& chunk) {
    const IdColumn from = sources_.Decode(chunk.sources(), "sources");
    edges_.Add(from, targets_.Decode(chunk.targets(), "targets"));
    weights_.Add(chunk.weights(), SizeOf(from));
    if (!ignore_types_) AddTypes(chunk, SizeOf(from));
    AddColumns(chunk);
  }

  EdgeList Finish(Checkpoint checkpoint) && {
    EdgeList edges = std::move(weights_).AttachTo(std::move(edges_).Finish(checkpoint));
    std::move(types_).AttachTo(edges);
    for (ColumnCollector& column : columns_)
      edges.edge_columns.push_back(std::move(column).Finish());
    return edges;
  }

 private:
  // The first chunk says which there are.
  void AddColumns(const v1::EdgeChunk& chunk) {
    const size_t count = chunk.columns_size();
    if (count > kMaxColumns) FailTooManyColumns();
    const bool first = !std::exchange(started_, true);
    for (size_t i = 0; i < std::max(count, columns_.size()); ++i) {
      const ColumnValues values =
          i < count ? DecodeValues(chunk.columns(static_cast<int>(i))) : ColumnValues();
      if (first && std::ranges::count(columns_, values.name, &ColumnCollector::name) == 0) {
        columns_.emplace_back(ColumnInfo{values.name, values.kind}, edges_.store());
      }
      if (i >= columns_.size() || columns_[i].name() != values.name) {
        Fail(ErrorCode::kInvalidArgument,
             "every chunk must have the same columns, once each and in one order");
      }
      columns_[i].AddAll(values);
      if (columns_[i].size() == edges_.edge_count()) continue;
      Fail(ErrorCode::kInvalidArgument,
           "{} edges have come with {} values of the column {}; give every edge one",
           edges_.edge_count(), columns_[i].size(), Quote(values.name));
    }
  }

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
  bool started_ = false;
  std::vector<ColumnCollector> columns_;
  IdDecoder sources_;
  IdDecoder targets_;
};

template <typename Header>
ReadOptions OptionsOf(Engine& engine, const Header& header, ReadOptions options = {}) {
  options.store = engine.chunk_store();
  options.ignore_weights |= header.ignore_weights();
  options.ignore_types = header.ignore_types();
  return options;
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

EdgeList ReceiveEdges(const v1::EdgeInput& input, const ReadOptions& options,
                      Pieces<Request>& pieces, Checkpoint checkpoint) {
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
  ChunkCollector collector(std::move(edges), options);
  for (; piece != nullptr; piece = pieces.Next(Request::kEdges)) collector.Add(piece->edges());
  EdgeList graph = std::move(collector).Finish(checkpoint);
  graph.columns = DecodeNames(input.table());
  if (input.has_table() && !input.lists_vertices()) RefuseOddRows(graph);
  return graph;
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

EdgeList ReceiveCsr(const v1::CsrInput& input, const ReadOptions& options,
                    Pieces<Request>& pieces) {
  CsrCollector collector(input.vertex_count());
  collector.HoldIn(options.store);
  std::vector<uint64_t> offsets;
  IdDecoder decoder;
  WeightCollector weights(options);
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

}  // namespace

v1::LoadGraphResponse LoadStream(Engine& engine, Receive<Request> receive, const DataDir* data_dir,
                                 Checkpoint checkpoint) {
  const Stopwatch watch;
  Pieces pieces(receive);
  const v1::LoadHeader& header = pieces.header();
  Catalog::Loading load(engine.catalog(), header.graph(),
                        {.undirected = header.undirected(),
                         .deduplicate = header.deduplicate(),
                         .staged = header.stage(),
                         .fresh = header.fresh()});
  v1::LoadGraphResponse response;
  const ReadOptions options = OptionsOf(engine, header);
  EdgeList edges;
  if (header.has_file()) {
    ReceiveFiles(pieces, data_dir, [&](FileReader& files) {
      ReadResult read = files.Read(header.file(), options, checkpoint);
      wire::Write(read.report, *response.mutable_report());
      edges = std::move(read.edges);
    });
  } else if (header.has_edges()) {
    edges = ReceiveEdges(header.edges(), options, pieces, checkpoint);
  } else if (header.has_csr()) {
    edges = ReceiveCsr(header.csr(), options, pieces);
  } else {
    Fail(ErrorCode::kInvalidArgument, "a load's header must set one of file, edges and csr");
  }
  const auto graph = engine.Load(load, std::move(edges), checkpoint);
  *response.mutable_graph() = Describe(*graph, load.stage());
  LogLoad(*graph, load.stage(), watch.elapsed());
  return response;
}

void ChangeEdges(Served& served, Call& call, Receive<v1::ChangeEdgesRequest> receive,
                 v1::ChangeEdgesResponse& response) {
  using Message = v1::ChangeEdgesRequest;
  Engine& engine = served.engine;
  const Checkpoint checkpoint = call.checkpoint();
  Pieces pieces(receive);
  const v1::ChangeEdgesHeader& header = pieces.header();
  const Reference graph(header.graph());
  const Stage stage = graph.StageToChange();
  if (header.add_files().has_vertex_list() || header.remove_files().has_vertex_list()) {
    Fail(ErrorCode::kInvalidArgument, "a batch takes no vertex list; its new ids become vertices");
  }

  const auto options = [&](bool removes) {
    return OptionsOf(engine, header,
                     OptionsForBatch(*engine.catalog().Find(graph.name, stage), removes));
  };

  EdgeBatch batch;
  uint64_t incomplete_rows = 0;
  if (header.has_remove_files() || header.has_add_files()) {
    ReceiveFiles(pieces, served.folders.data_dir, [&](FileReader& files) {
      const auto read = [&](const v1::FileInput& input, bool removes) {
        ReadResult result = files.Read(input, options(removes), checkpoint);
        incomplete_rows += result.report.incomplete_rows;
        return std::move(result.edges);
      };
      if (header.has_remove_files()) batch.remove = read(header.remove_files(), /*removes=*/true);
      if (header.has_add_files()) batch.add = read(header.add_files(), /*removes=*/false);
    });
  } else {
    ChunkCollector removals(EdgeCollector(), options(/*removes=*/true));
    ChunkCollector additions(EdgeCollector(), options(/*removes=*/false));
    while (const Message* piece = pieces.Next(Message::kRemove, Message::kAdd)) {
      piece->has_add() ? additions.Add(piece->add()) : removals.Add(piece->remove());
    }
    batch = {.add = std::move(additions).Finish(checkpoint),
             .remove = std::move(removals).Finish(checkpoint)};
  }
  batch.add.undirected |= header.undirected();
  batch.remove_where = DecodeConditions(header.remove_where());

  const BatchResult result = engine.ChangeEdges(graph.name, std::move(batch), stage, checkpoint);
  LogBatch(result);
  response = Describe(result, stage);
  response.set_incomplete_rows(incomplete_rows);
}

void LoadGraph(Served& served, Call& call, Receive<v1::LoadGraphRequest> receive,
               v1::LoadGraphResponse& response) {
  served.ClearResults();  // The load may need the room.
  response = LoadStream(served.engine, receive, served.folders.data_dir, call.checkpoint());
  served.NoteChange();
}

}  // namespace hopwave::server
