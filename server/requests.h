// From the API's requests to the engine's terms. A malformed request raises kInvalidArgument.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "engine/estimate.h"
#include "engine/queries.h"
#include "hopwave/v1/hopwave.pb.h"
#include "proto/wire.h"

namespace hopwave::server {

// Fills in the next message of a client's stream, or returns false at its end.
template <typename Message>
using Receive = absl::FunctionRef<bool(Message&)>;

// Appends the numbers in a `bytes` field, which messages call `field`.
template <typename Vector>
void UnpackField(std::string_view bytes, std::string_view field, Vector& numbers) {
  if (wire::Unpack(bytes, numbers)) return;
  Fail(ErrorCode::kInvalidArgument, "{} has {} bytes, which is not a multiple of {}", field,
       bytes.size(), sizeof(typename Vector::value_type));
}

// Reused, it allocates only to grow.
class IdDecoder {
 public:
  // The result borrows from `ids` and from this decoder, until its next use.
  IdColumn Decode(const v1::VertexIds& ids, std::string_view field);

 private:
  std::vector<uint32_t> uint32s_;
  std::vector<int64_t> int64s_;
  std::vector<std::string_view> strings_;
};

// The query borrows from `request` and `sources`.
BfsQuery DecodeQuery(const v1::BfsRequest& request, IdDecoder& sources);

GraphSize DecodeSize(const v1::EstimateLoadRequest& request);

// Joins a frontier for a graph of `vertices`, from `request`, which is the first piece, onwards.
Array<uint32_t> ReceiveFrontier(v1::ExpandFrontierRequest& request, uint64_t vertices,
                                Receive<v1::ExpandFrontierRequest> receive);

}  // namespace hopwave::server
