// Between a column's values and their message, for the server and the client.
#pragma once

#include <span>

#include "base/columns.h"
#include "hopwave/v1/columns.pb.h"
#include "proto/records.h"
#include "proto/wire.h"

namespace hopwave::wire {

// What one value adds to a message, at most.
inline size_t ValueBytes(const ColumnValues& values, size_t index) {
  return values.texts.empty() ? sizeof(int64_t) : EncodedSize(values.texts[index]);
}

// part(span) picks the values, as in ForEachChunk().
void PutValues(const ColumnValues& values, auto part, v1::ColumnValues& message) {
  message.set_name(values.name);
  message.set_kind(Encode<v1::ColumnKind>(values.kind));
  message.set_numbers(Pack(part(std::span(values.integers))) + Pack(part(std::span(values.reals))));
  const auto texts = part(std::span(values.texts));
  auto& list = values.kind == ColumnKind::kRows ? *message.mutable_rows() : *message.mutable_text();
  list.Add(texts.begin(), texts.end());
  message.set_row_dtype(static_cast<v1::DType>(values.row_dtype));
}

// Returns false if the message is malformed, or if `values` has some of another kind.
[[nodiscard]] inline bool AppendValues(const v1::ColumnValues& message, ColumnValues& values) {
  const std::optional kind = TryDecode<ColumnKind>(message.kind());
  if (!kind || (values.size() > 0 && kind != values.kind)) return false;
  values.name = message.name();
  values.kind = *kind;
  if (kind == ColumnKind::kRows) {
    values.row_dtype = static_cast<uint8_t>(message.row_dtype());
    values.texts.insert(values.texts.end(), message.rows().begin(), message.rows().end());
    return message.numbers().empty() && message.text().empty();
  }
  if (!message.rows().empty()) return false;
  if (kind == ColumnKind::kText) {
    values.texts.insert(values.texts.end(), message.text().begin(), message.text().end());
    return message.numbers().empty();
  }
  return message.text().empty() &&
         (kind == ColumnKind::kFloat64 ? Unpack(message.numbers(), values.reals)
                                       : Unpack(message.numbers(), values.integers));
}

}  // namespace hopwave::wire
