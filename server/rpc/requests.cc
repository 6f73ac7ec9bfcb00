#include "server/rpc/requests.h"
#include "base/text.h"
#include "proto/columns.h"
#include "tensor/dtype.h"

namespace hopwave::server {
namespace {

template <typename Vector>
std::span<const typename Vector::value_type> Refill(Vector& numbers, std::string_view bytes,
                                                    std::string_view field) {
  numbers.resize(0);  // Unlike clear(), this keeps the memory.
  UnpackField(bytes, field, numbers);
  return numbers;
}

bool HasWholeRows(const v1::ColumnValues& message) {
  const std::optional dtype = wire::TryDecode<DType>(message.row_dtype());
  if (!dtype || message.row_dtype() == v1::DTYPE_UNSPECIFIED) return false;
  return std::ranges::all_of(
      message.rows(), [&](const std::string& row) { return row.size() % BytesOf(*dtype) == 0; });
}

ColumnValue DecodeValue(const v1::ColumnValue& value) {
  if (value.has_integer()) return value.integer();
  if (value.has_real()) return value.real();
  if (value.has_boolean()) return value.boolean();
  if (value.has_text()) return value.text();
  if (value.has_nanoseconds()) return Timestamp(std::chrono::nanoseconds(value.nanoseconds()));
  if (value.has_literal()) return Literal{value.literal()};
  Fail(ErrorCode::kInvalidArgument, "a condition's value is unset; give it one");
}

}  // namespace

std::vector<Condition> DecodeConditions(
    const google::protobuf::RepeatedPtrField<v1::Condition>& list) {
  size_t values = 0;
  for (const v1::Condition& message : list) values += message.values_size();
  CheckConditionSizes(list.size(), values);
  std::vector<Condition> conditions;
  for (const v1::Condition& message : list) {
    Condition& condition = conditions.emplace_back(
        Condition{message.column(), DecodeEnum<Comparison>(message.comparison(), "comparison")});
    std::ranges::transform(message.values(), std::back_inserter(condition.values), DecodeValue);
  }
  return conditions;
}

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

VertexId DecodeOneId(const v1::VertexIds& ids, std::string_view field) {
  IdDecoder decoder;
  const IdColumn column = decoder.Decode(ids, field);
  if (SizeOf(column) != 1) {
    Fail(ErrorCode::kInvalidArgument, "{} has {} ids; give one", field, SizeOf(column));
  }
  return IdAt(column, 0);
}

ColumnValues DecodeValues(const v1::ColumnValues& message) {
  ColumnValues values;
  if (wire::AppendValues(message, values) &&
      (values.kind != ColumnKind::kRows || HasWholeRows(message))) {
    return values;
  }
  Fail(ErrorCode::kInvalidArgument,
       "the values of the column {} do not suit its kind: text has `text`, rows have `rows` of "
       "`row_dtype`, and any other kind 8 bytes of `numbers` a value",
       Quote(message.name()));
}

Filter DecodeFilter(const v1::Filter& filter, IdDecoder& avoid) {
  return {.edge_types = {filter.edge_types().begin(), filter.edge_types().end()},
          .avoid = avoid.Decode(filter.avoid(), "avoid"),
          .avoid_sets = {filter.avoid_sets().begin(), filter.avoid_sets().end()},
          .max_degree = filter.has_max_degree() ? std::optional(filter.max_degree()) : std::nullopt,
          .where = DecodeConditions(filter.where()),
          .vertex_where = DecodeConditions(filter.vertex_where()),
          .ordered_by = filter.ordered_by(),
          .strict = !filter.allows_equal(),
          .pattern = filter.pattern()};
}

}  // namespace hopwave::server
