// Between the project's enums and records, and the API's of the same names.
#pragma once

#include <google/protobuf/generated_enum_reflection.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/columns.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/terms.h"

namespace hopwave::wire {

// The API keeps 0 for "unspecified". These have no such value, and it stands for their first.
template <typename Enum>
inline constexpr int kFirstNumber =
    std::is_same_v<Enum, Direction> || std::is_same_v<Enum, BfsOutput> ||
    std::is_same_v<Enum, Reduce> || std::is_same_v<Enum, DType> ||
    std::is_same_v<Enum, ColumnKind> || std::is_same_v<Enum, Comparison>;

template <typename Wire, typename Enum>
Wire Encode(Enum value) {
  return static_cast<Wire>(static_cast<int>(value) + kFirstNumber<Enum>);
}

// Nothing for a number that this release does not know.
template <typename Enum, typename Wire>
std::optional<Enum> TryDecode(Wire number, const google::protobuf::EnumDescriptor* known =
                                               google::protobuf::GetEnumDescriptor<Wire>()) {
  if (known->FindValueByNumber(number) == nullptr) return std::nullopt;
  return static_cast<Enum>(std::max(number - kFirstNumber<Enum>, 0));
}

// These go by reflection, and so suit descriptions, and not a query's hot path.
template <Record T>
T Read(const google::protobuf::Message& message);
template <Record T>
void Write(const T& record, google::protobuf::Message& message);

namespace internal {

using google::protobuf::Message;
using Field = const google::protobuf::FieldDescriptor*;

inline Field Named(const Message& message, std::string_view name) {
  if (const Field field = message.GetDescriptor()->FindFieldByName(std::string(name))) return field;
  throw Error(ErrorCode::kInternal, "the API has no field " + std::string(name));
}

template <typename T>
void Get(const Message& from, Field field, T& to) {
  const auto& in = *from.GetReflection();
  if constexpr (std::is_same_v<T, bool>)
    to = in.GetBool(from, field);
  else if constexpr (std::is_same_v<T, uint32_t>)
    to = in.GetUInt32(from, field);
  else if constexpr (std::is_same_v<T, uint64_t>)
    to = in.GetUInt64(from, field);
  else if constexpr (std::is_same_v<T, double>)
    to = in.GetDouble(from, field);
  else if constexpr (std::is_same_v<T, std::string>)
    to = in.GetString(from, field);
  else if constexpr (Record<T>)
    to = Read<T>(in.GetMessage(from, field));
  else if (const auto known = TryDecode<T>(in.GetEnumValue(from, field), field->enum_type()))
    to = *known;
  else
    throw Error(ErrorCode::kInternal, "the server sent a " + std::string(field->name()) +
                                          " that this client does not know");
}

template <typename T>
void Get(const Message& from, Field field, std::vector<T>& to) {
  const auto& in = *from.GetReflection();
  for (int i = 0; i < in.FieldSize(from, field); ++i) {
    if constexpr (Record<T>)
      to.push_back(Read<T>(in.GetRepeatedMessage(from, field, i)));
    else if constexpr (std::is_integral_v<T>)
      to.push_back(in.GetRepeatedInt64(from, field, i));
    else
      to.push_back(in.GetRepeatedString(from, field, i));
  }
}

template <typename T>
void Set(const T& from, Field field, Message& to) {
  const auto& out = *to.GetReflection();
  if constexpr (std::is_same_v<T, bool>)
    out.SetBool(&to, field, from);
  else if constexpr (std::is_same_v<T, uint32_t>)
    out.SetUInt32(&to, field, from);
  else if constexpr (std::is_same_v<T, uint64_t>)
    out.SetUInt64(&to, field, from);
  else if constexpr (std::is_same_v<T, std::string>)
    out.SetString(&to, field, from);
  else if constexpr (std::is_enum_v<T>)
    out.SetEnumValue(&to, field, Encode<int>(from));
  else
    for (const Record auto& one : from) Write(one, *out.AddMessage(&to, field));
}

}  // namespace internal

template <Record T>
T Read(const google::protobuf::Message& message) {
  T record;
  ForEachField(record, [&](std::string_view name, auto& value) {
    internal::Get(message, internal::Named(message, name), value);
  });
  return record;
}

template <Record T>
void Write(const T& record, google::protobuf::Message& message) {
  ForEachField(record, [&](std::string_view name, const auto& value) {
    internal::Set(value, internal::Named(message, name), message);
  });
}

}  // namespace hopwave::wire
