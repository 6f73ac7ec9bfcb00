#include "graph/readers/graphml_attributes.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "graph/columns/value_text.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

// Whether `text` is of that kind, which is not kText.
bool AddDeclared(ColumnKind kind, std::string_view text, ColumnCollector& column) {
  if (kind == ColumnKind::kFloat64) {
    const std::optional<double> real = ParseNumber(text);
    if (real) column.AddReal(*real);
    return real.has_value();
  }
  std::optional<int64_t> integer =
      ParseDecimal<int64_t>(text.substr(text.starts_with('+') ? 1 : 0));
  if (kind == ColumnKind::kBoolean && !integer) integer = ParseBoolean(text);
  if (!integer || integer == kMissingInteger) return false;
  column.AddInteger(kind, *integer);
  return true;
}

std::optional<int64_t> TimeIn(const GraphmlValue& value) {
  try {
    return value.kind == ColumnKind::kText ? ParseTimestamp(value.text) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // One that is out of range stays text.
  }
}

}  // namespace

ColumnKind KindOfGraphmlType(std::string_view type) {
  if (type == "string") return ColumnKind::kText;
  if (type == "boolean") return ColumnKind::kBoolean;
  if (type == "int" || type == "long" || type == "integer") return ColumnKind::kInt64;
  if (type == "float" || type == "double") return ColumnKind::kFloat64;
  Fail(ErrorCode::kInvalidArgument,
       "a key has the type {}; give boolean, int, long, float, double or string", Quote(type));
}

void GraphmlColumns::Attribute::Add(const GraphmlValue& value) {
  const std::string bare(absl::StripAsciiWhitespace(value.text));
  if (value.kind == ColumnKind::kText) {
    declared.AddText(value.text);
  } else if (bare.empty()) {
    declared.AddMissing();
  } else if (!AddDeclared(value.kind, bare, declared)) {
    Fail(ErrorCode::kInvalidArgument,
         "the attribute {} has the value {}, which is no {}; correct it, {}",
         Quote(declared.name()), Quote(bare), NameOf(value.kind), kOrChooseAttributes);
  }
  if (!times) return;
  const std::optional<int64_t> time = value.text.empty() ? kMissingInteger : TimeIn(value);
  time ? times->AddInteger(ColumnKind::kTimestamp, *time) : times.reset();
}

void GraphmlColumns::Add(const GraphmlValues& values) {
  for (const auto& [name, value] : values) {
    const auto name_of = [](const Attribute& known) { return known.declared.name(); };
    if (value.text.empty() || std::ranges::count(attributes_, name, name_of) > 0) continue;
    if (attributes_.size() == kMaxColumns) {
      Fail(ErrorCode::kInvalidArgument,
           "nodes, and edges, keep at most {} attributes; export fewer, {}", kMaxColumns,
           kOrChooseAttributes);
    }

    const ColumnInfo info{name, value.kind};
    attributes_.push_back({ColumnCollector(info, store_), ColumnCollector(info, store_)});
    for (uint64_t i = 0; i < elements_; ++i) attributes_.back().Add({});
  }
  for (Attribute& attribute : attributes_) {
    const auto found = values.find(attribute.declared.name());
    found != values.end() ? attribute.Add(found->second) : attribute.Add({});
  }
  ++elements_;
}

std::vector<TypedColumn> GraphmlColumns::Finish() && {
  std::vector<TypedColumn> columns;
  columns.reserve(attributes_.size());
  for (Attribute& attribute : attributes_) {
    columns.push_back(std::move(attribute.times ? *attribute.times : attribute.declared).Finish());
  }
  std::ranges::sort(columns, {}, [](const TypedColumn& column) { return column.type.name; });
  return columns;
}

}  // namespace hopwave
