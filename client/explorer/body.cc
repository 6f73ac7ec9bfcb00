#include "client/explorer/body.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/fail.h"
#include "base/text.h"
#include "graph/columns/value_text.h"

namespace hopwave::explorer {
namespace {

using enum Comparison;

constexpr int kMaxNesting = 8;
const std::map<Json, Comparison> kComparisons = {
    {"==", kEqual},  {"=", kEqual},    {"!=", kNotEqual}, {"<", kLess},      {"<=", kAtMost},
    {">", kGreater}, {">=", kAtLeast}, {"in", kIn},       {"not in", kNotIn}};

std::span<const Json> AsList(const Json& value) {
  return value.is_array() ? std::span(value.get_ref<const Json::array_t&>()) : std::span(&value, 1);
}

// The server reads an integer's digits as that integer.
std::string AsId(const Json& value, const char* name) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number_integer()) Body::Refuse(name, "strings or integers as ids");
  return value.dump();
}

// JSON has no times, and few readers of it have long integers, so a string may be of any kind.
ColumnValue AsValue(const Json& value, const char* name) {
  if (value.is_string()) return Literal{value.get<std::string>()};
  if (value.is_boolean()) return value.get<bool>();
  if (!value.is_number()) Body::Refuse(name, "numbers, Booleans or strings as values");
  if (value.is_number_float() || (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX))
    return value.get<double>();
  return value.get<int64_t>();
}

Condition AsCondition(const Json& given, const char* name) {
  if (given.is_string()) return ParseCondition(given.get<std::string>());
  if (!given.is_array() || given.size() != 3 || !given[0].is_string() ||
      !kComparisons.contains(given[1])) {
    Body::Refuse(name, R"(a list of conditions such as ["amount", ">=", 1000])");
  }
  Condition condition{given[0].get<std::string>(), kComparisons.at(given[1])};
  if (given[2].is_array() != (condition.comparison == kIn || condition.comparison == kNotIn)) {
    Body::Refuse(name, R"(a list after "in" and "not in", and one value after any other)");
  }
  for (const Json& value : AsList(given[2])) condition.values.push_back(AsValue(value, name));
  return condition;
}

}  // namespace

Body::Body(std::string_view text) {
  std::set<std::string> names;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxNesting) Fail(ErrorCode::kInvalidArgument, "the body is nested too deeply");
    if (event != Json::parse_event_t::key || depth > 1) return true;
    const auto [name, is_new] = names.insert(parsed.get<std::string>());
    if (!is_new) Fail(ErrorCode::kInvalidArgument, "{} is given twice; give it once", Quote(*name));
    return true;
  };
  try {
    object_ = Json::parse(text, check);
  } catch (const Json::exception& error) {
    Fail(ErrorCode::kInvalidArgument, "the body is not JSON: {}", Quote(error.what()));
  }
  if (!object_.is_object()) Refuse("this call", "a JSON object");
}

const Json* Body::Find(const char* name) {
  asked_.emplace_back(name);
  const auto found = object_.find(name);
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

std::optional<bool> Body::Flag(const char* name) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_boolean()) Refuse(name, "true or false");
  return value->get<bool>();
}

std::optional<uint64_t> Body::Count(const char* name, uint64_t most, uint64_t least) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number_unsigned() || value->get<uint64_t>() < least ||
      value->get<uint64_t>() > most) {
    Refuse(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return value->get<uint64_t>();
}

std::optional<double> Body::Seconds(const char* name, double most) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number() || value->get<double>() <= 0 || value->get<double>() > most) {
    Refuse(name, fmt::format("a positive number of seconds, up to {}", most));
  }
  return value->get<double>();
}

std::optional<std::string> Body::Text(const char* name) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string() || value->get<std::string>().empty())
    Refuse(name, "a string that is not empty");
  return value->get<std::string>();
}

std::optional<std::string> Body::Id(const char* name) {
  const Json* const value = Find(name);
  return value == nullptr ? std::nullopt : std::optional(AsId(*value, name));
}

std::optional<std::vector<std::string>> Body::Texts(const char* name) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  std::vector<std::string> texts;
  for (const Json& text : AsList(*value)) {
    if (!text.is_string()) Refuse(name, "a list of strings");
    texts.push_back(text.get<std::string>());
  }
  return texts;
}

std::optional<client::VertexIds> Body::Ids(const char* name) {
  const Json* const value = Find(name);
  if (value == nullptr) return std::nullopt;
  client::VertexIds ids;
  for (const Json& id : AsList(*value)) ids.strings.push_back(AsId(id, name));
  return ids;
}

std::vector<Condition> Body::Conditions(const char* name) {
  const Json* const value = Find(name);
  if (value == nullptr) return {};
  if (value->is_array() && value->size() == 3 && kComparisons.contains((*value)[1])) {
    Refuse(name, R"(a list of conditions, as in [["amount", ">=", 1000]])");
  }
  std::vector<Condition> conditions;
  for (const Json& given : AsList(*value)) conditions.push_back(AsCondition(given, name));
  return conditions;
}

void Body::RefuseTheRest() const {
  for (const auto& item : object_.items()) {
    if (std::ranges::count(asked_, item.key()) > 0) continue;
    Fail(ErrorCode::kInvalidArgument, "this call has no option {}; it takes {}", Quote(item.key()),
         absl::StrJoin(asked_, ", "));
  }
}

void Body::Refuse(std::string_view name, std::string_view wanted) {
  Fail(ErrorCode::kInvalidArgument, "{} takes {}", name, wanted);
}

}  // namespace hopwave::explorer
