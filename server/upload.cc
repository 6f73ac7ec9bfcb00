#include "server/upload.h"

#include <utility>

#include "base/fail.h"
#include "engine/names.h"
#include "graph/csr_collector.h"
#include "graph/edge_collector.h"
#include "graph/readers/read_graph.h"

namespace hopwave::server {
namespace {

using Request = v1::LoadGraphRequest;

// The messages of a load that carry data, checked against the rules of the stream.
class Pieces {
 public:
  explicit Pieces(Receive<Request> receive) : receive_(receive) {
    if (!receive_(message_) || !message_.has_header()) {
      Fail(ErrorCode::kInvalidArgument, "a load's first message must have a header");
    }
    header_ = message_.header();
  }

  const v1::LoadHeader& header() const { return header_; }

  // Null at the end. The message is valid until the next call.
  const Request* Next(Request::DataCase kind) {
    while (std::exchange(at_first_, false) || Advance()) {
      if (message_.data_case() == kind) return &message_;
      if (message_.data_case() != Request::DATA_NOT_SET) {
        Fail(ErrorCode::kInvalidArgument,
             "a load's data must be of the kind that its header announces");
      }
    }
    return nullptr;
  }

 private:
  bool Advance() {
    const bool whole = message_.last();
    if (!receive_(message_)) {
      if (whole) return false;
      Fail(ErrorCode::kInvalidArgument,
           "the stream ended with no message marked `last`, so nothing was loaded");
    }
    if (whole) Fail(ErrorCode::kInvalidArgument, "a message follows the one marked `last`");
    if (message_.has_header()) {
      Fail(ErrorCode::kInvalidArgument, "only a load's first message may have a header");
    }
    return true;
  }

  Receive<Request> receive_;
  Request message_;
  v1::LoadHeader header_;
  bool at_first_ = true;
};

// The weights that come beside a load's edges.
class WeightCollector {
 public:
  explicit WeightCollector(const v1::LoadHeader& header) : ignore_(header.ignore_weights()) {}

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
    if (ignore_) return;
    for (const double weight : piece_) AppendTo(chunks_, weight);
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

std::optional<FileFormat> DecodeFormat(v1::FileFormat format) {
  switch (format) {
    case v1::FILE_FORMAT_UNSPECIFIED:
      return std::nullopt;
    case v1::FILE_FORMAT_EDGE_LIST:
      return FileFormat::kEdgeList;
    case v1::FILE_FORMAT_MATRIX_MARKET:
      return FileFormat::kMatrixMarket;
    case v1::FILE_FORMAT_METIS:
      return FileFormat::kMetis;
    case v1::FILE_FORMAT_DIMACS:
      return FileFormat::kDimacs;
    default:
      Fail(ErrorCode::kInvalidArgument, "format {} is unknown to this server",
           static_cast<int>(format));
  }
}

EdgeList ReceiveFile(const v1::FileInput& input, Pieces& pieces, Checkpoint checkpoint) {
  ReadOptions options{
      .file_name = input.name(),
      .format = DecodeFormat(input.format()),
      .ignore_weights = pieces.header().ignore_weights(),
      .columns = {input.source_column(), input.target_column(), input.weight_column()}};
  if (input.has_has_header()) options.header = input.has_header();
  const auto next_bytes = [&]() -> std::string_view {
    while (const Request* piece = pieces.Next(Request::kFile)) {
      if (!piece->file().data().empty()) return piece->file().data();
    }
    return {};
  };
  return ReadGraph(next_bytes, options, checkpoint);
}

EdgeList ReceiveEdges(const v1::EdgeInput& input, Pieces& pieces, Checkpoint checkpoint) {
  EdgeCollector collector =
      input.has_vertex_count() ? EdgeCollector(0, input.vertex_count()) : EdgeCollector();
  IdDecoder sources;
  IdDecoder targets;
  WeightCollector weights(pieces.header());
  while (const Request* piece = pieces.Next(Request::kEdges)) {
    const IdColumn from = sources.Decode(piece->edges().sources(), "sources");
    collector.Add(from, targets.Decode(piece->edges().targets(), "targets"));
    weights.Add(piece->edges().weights(), SizeOf(from));
  }
  return std::move(weights).AttachTo(std::move(collector).Finish(checkpoint));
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

EdgeList ReceiveCsr(const v1::CsrInput& input, Pieces& pieces) {
  CsrCollector collector(input.vertex_count());
  std::vector<uint64_t> offsets;
  IdDecoder decoder;
  WeightCollector weights(pieces.header());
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

EdgeList ReceiveInput(Pieces& pieces, Checkpoint checkpoint) {
  const v1::LoadHeader& header = pieces.header();
  if (header.has_file()) return ReceiveFile(header.file(), pieces, checkpoint);
  if (header.has_edges()) return ReceiveEdges(header.edges(), pieces, checkpoint);
  if (header.has_csr()) return ReceiveCsr(header.csr(), pieces);
  Fail(ErrorCode::kInvalidArgument, "a load's header must set one of file, edges and csr");
}

}  // namespace

Upload ReceiveUpload(Receive<Request> receive, Checkpoint checkpoint) {
  Pieces pieces(receive);
  const v1::LoadHeader& header = pieces.header();
  CheckName(header.graph(), "a graph");
  return {.graph = header.graph(),
          .options = {.undirected = header.undirected(), .deduplicate = header.deduplicate()},
          .edges = ReceiveInput(pieces, checkpoint)};
}

}  // namespace hopwave::server
