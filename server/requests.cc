#include "server/requests.h"

#include "base/bits.h"

namespace hopwave::server {
namespace {

Direction DecodeDirection(v1::Direction direction) {
  switch (direction) {
    case v1::DIRECTION_UNSPECIFIED:
    case v1::DIRECTION_OUT:
      return Direction::kOut;
    case v1::DIRECTION_IN:
      return Direction::kIn;
    case v1::DIRECTION_BOTH:
      return Direction::kBoth;
    default:
      Fail(ErrorCode::kInvalidArgument, "direction {} is unknown to this server",
           static_cast<int>(direction));
  }
}

BfsOutput DecodeOutput(v1::BfsOutput output) {
  switch (output) {
    case v1::BFS_OUTPUT_UNSPECIFIED:
    case v1::BFS_OUTPUT_LEVEL_SIZES:
      return BfsOutput::kLevelSizes;
    case v1::BFS_OUTPUT_DISTANCES:
      return BfsOutput::kDistances;
    case v1::BFS_OUTPUT_PARENTS:
      return BfsOutput::kParents;
    default:
      Fail(ErrorCode::kInvalidArgument, "output {} is unknown to this server",
           static_cast<int>(output));
  }
}

VertexId DecodeTarget(const v1::VertexIds& target) {
  IdDecoder decoder;
  const IdColumn ids = decoder.Decode(target, "target");
  if (SizeOf(ids) != 1) {
    Fail(ErrorCode::kInvalidArgument, "target has {} ids; give one, or leave it unset",
         SizeOf(ids));
  }
  return std::visit([](auto column) { return VertexId(column[0]); }, ids);
}

template <typename T>
std::span<const T> Refill(std::vector<T>& numbers, std::string_view bytes, std::string_view field) {
  numbers.clear();
  UnpackField(bytes, field, numbers);
  return numbers;
}

}  // namespace

IdColumn IdDecoder::Decode(const v1::VertexIds& ids, std::string_view field) {
  const bool text = !ids.text().empty();
  const bool int64s = !ids.int64s().empty();
  const bool uint32s = !ids.uint32s().empty();
  if (text + int64s + uint32s > 1) {
    Fail(ErrorCode::kInvalidArgument, "{} must use only one of text, int64s and uint32s", field);
  }
  if (int64s) return Refill(int64s_, ids.int64s(), field);
  if (!text) return Refill(uint32s_, ids.uint32s(), field);
  strings_.assign(ids.text().begin(), ids.text().end());
  return std::span<const std::string_view>(strings_);
}

BfsQuery DecodeQuery(const v1::BfsRequest& request, IdDecoder& sources) {
  BfsQuery query{.sources = sources.Decode(request.sources(), "sources"),
                 .direction = DecodeDirection(request.direction()),
                 .output = DecodeOutput(request.output())};
  if (request.has_max_depth()) query.max_depth = request.max_depth();
  if (request.has_target()) query.target = DecodeTarget(request.target());
  if (request.has_max_edges()) query.max_edges = request.max_edges();
  return query;
}

GraphSize DecodeSize(const v1::EstimateLoadRequest& request) {
  return {.vertices = request.vertices(),
          .edges = request.edges(),
          .undirected = request.undirected(),
          .weighted = request.weighted(),
          .typed = request.typed(),
          .id_bytes = request.id_bytes(),
          .feature_bytes = request.feature_bytes()};
}

Array<uint32_t> ReceiveFrontier(v1::ExpandFrontierRequest& request, uint64_t vertices,
                                Receive<v1::ExpandFrontierRequest> receive) {
  const uint64_t words = CeilDiv(vertices, 32);
  Array<uint32_t> frontier;
  frontier.reserve(words);
  while (true) {
    UnpackField(request.frontier(), "frontier", frontier);
    // The engine checks the length too, but an endless stream has to be stopped here.
    if (frontier.size() > words) {
      Fail(ErrorCode::kInvalidArgument,
           "the frontier has more than the {} words of 32 bits that {} vertices take", words,
           vertices);
    }
    if (!receive(request)) return frontier;
    if (!request.graph().empty()) {
      Fail(ErrorCode::kInvalidArgument, "only a frontier's first message may name the graph");
    }
  }
}

}  // namespace hopwave::server
