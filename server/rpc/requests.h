// From the API's requests to the engine's terms. A malformed request raises kInvalidArgument.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "base/fail.h"
#include "engine/catalog/estimate.h"
#include "engine/traversal/filter.h"
#include "hopwave/v1/hopwave.pb.h"
#include "proto/records.h"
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

// The value of an enum's field, which messages call `field`.
template <typename Enum, typename Wire>
Enum DecodeEnum(Wire number, std::string_view field) {
  if (const std::optional known = wire::TryDecode<Enum>(number)) return *known;
  Fail(ErrorCode::kInvalidArgument, "{} {} is unknown to this server", field,
       static_cast<int>(number));
}

// Reused, it allocates only to grow, and never for one id.
class IdDecoder {
 public:
  // The result borrows from `ids` and from this decoder, until its next use.
  IdColumn Decode(const v1::VertexIds& ids, std::string_view field);

 private:
  absl::InlinedVector<uint32_t, 1> uint32s_;
  absl::InlinedVector<int64_t, 1> int64s_;
  absl::InlinedVector<std::string_view, 1> strings_;
};

// For a field that takes exactly one. The result borrows from `ids`.
VertexId DecodeOneId(const v1::VertexIds& ids, std::string_view field);

ColumnValues DecodeValues(const v1::ColumnValues& message);

// The result borrows from `filter` and from `avoid`.
Filter DecodeFilter(const v1::Filter& filter, IdDecoder& avoid);

std::vector<Condition> DecodeConditions(
    const google::protobuf::RepeatedPtrField<v1::Condition>& list);

// A stream's first message, which has to have `contents`, as "a graph and vertices".
template <typename Request>
Request ReceiveFirst(Receive<Request> receive, std::string_view contents) {
  if (Request first; receive(first)) return first;
  Fail(ErrorCode::kInvalidArgument, "the stream is empty; send {}", contents);
}

}  // namespace hopwave::server
