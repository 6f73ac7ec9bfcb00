#include "server/rpc/requests.h"

namespace hopwave::server {
namespace {

template <typename Vector>
std::span<const typename Vector::value_type> Refill(Vector& numbers, std::string_view bytes,
                                                    std::string_view field) {
  numbers.resize(0);  // Unlike clear(), this keeps the memory.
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
  if (ids.has_shared_int64s()) {
    Fail(ErrorCode::kInvalidArgument, "{} must be sent: only a reply's ids may be shared", field);
  }
  if (int64s) return Refill(int64s_, ids.int64s(), field);
  if (!text) return Refill(uint32s_, ids.uint32s(), field);
  strings_.assign(ids.text().begin(), ids.text().end());
  return std::span<const std::string_view>(strings_);
}

Filter DecodeFilter(const v1::Filter& filter, IdDecoder& avoid) {
  return {
      .edge_types = {filter.edge_types().begin(), filter.edge_types().end()},
      .avoid = avoid.Decode(filter.avoid(), "avoid"),
      .avoid_sets = {filter.avoid_sets().begin(), filter.avoid_sets().end()},
      .max_degree = filter.has_max_degree() ? std::optional(filter.max_degree()) : std::nullopt};
}

}  // namespace hopwave::server
