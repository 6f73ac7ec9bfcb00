#include "graph/columns/conditions.h"

#include <absl/numeric/int128.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "graph/columns/value_text.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

// Wide enough for what lies past either end of the cells.
using WideCell = absl::int128;

// The cells from `least` to `greatest`. For a value between two cells, those are the wrong way
// round.
struct CellRange {
  WideCell least;
  WideCell greatest;
};

constexpr CellRange kAllCells = {kMissingCell + 1, INT64_MAX};

// Whether the texts have their digits and their other signs where `value` has, as far as both go.
// Only then is the alphabet's order that of times.
bool AreAllWrittenLike(const ColumnType& type, std::string_view value) {
  const auto alike = [](char a, char b) {
    return a == b || (absl::ascii_isdigit(a) && absl::ascii_isdigit(b));
  };
  for (Cell cell = 0; cell < type.text_count(); ++cell) {
    const std::string_view text = type.TextOf(cell);
    const auto [own, other] = std::ranges::mismatch(text, value, alike);
    if (own != text.end() && other != value.end()) return false;
  }
  return true;
}

// Finds the cells that equal a value, or nothing if it is of the wrong kind.
struct EqualCells {
  using Found = std::optional<CellRange>;

  static Found Only(std::optional<Cell> cell) {
    return cell ? Found({*cell, *cell}) : std::nullopt;
  }

  Found operator()(int64_t integer) const {
    if (type.kind == ColumnKind::kInt64) return Only(integer);
    if (type.kind != ColumnKind::kFloat64) return std::nullopt;
    const auto nearest = static_cast<double>(integer);
    const WideCell cell = CellOf(nearest);
    return CellRange{WideCell(nearest) < integer ? cell + 1 : cell,
                     WideCell(nearest) > integer ? cell - 1 : cell};
  }

  Found operator()(double real) const {
    if (std::isnan(real)) return std::nullopt;
    if (type.kind == ColumnKind::kFloat64) return Only(CellOf(real));
    if (type.kind != ColumnKind::kInt64) return std::nullopt;
    real = std::clamp(real, -0x1p64, 0x1p64);
    return CellRange{WideCell(std::ceil(real)), WideCell(std::floor(real))};
  }

  Found operator()(bool boolean) const {
    return type.kind == ColumnKind::kBoolean ? Only(boolean ? 1 : 0) : std::nullopt;
  }

  Found operator()(Timestamp time) const {
    return type.kind == ColumnKind::kTimestamp ? Only(time.time_since_epoch().count())
                                               : std::nullopt;
  }

  Found operator()(const std::string& text) const {
    if (type.kind == ColumnKind::kTimestamp) return Only(ParseTimestamp(text));
    if (type.kind != ColumnKind::kText) return std::nullopt;
    if (orders && ParseTimestamp(text) && !AreAllWrittenLike(type, text)) {
      Fail(ErrorCode::kInvalidArgument,
           "the column {} is text, and not all written like the time {}; load it as timestamps, "
           "with "
           "--time-format (time_format in Python) or pandas.to_datetime",
           Quote(type.name), Quote(text));
    }
    const std::optional<Position> known = type.texts->Find(std::string_view(text));
    if (known && !orders) return Only(IndexOf(*known));
    const Cell before = type.TextsBefore(text);
    const bool found = known && IndexOf(*known) == before && before < type.sorted_texts();
    return CellRange{before, found ? before : before - 1};
  }

  Found operator()(const Literal& literal) const {
    const std::string& text = literal.text;
    // Whoever types amount>=1000, or $1000, does not mean the order of an alphabet.
    const bool counts = std::ranges::any_of(text, absl::ascii_isdigit) && !ParseTimestamp(text);
    if (type.kind == ColumnKind::kText && orders && counts) return std::nullopt;
    if (type.kind == ColumnKind::kText || type.kind == ColumnKind::kTimestamp) return (*this)(text);
    if (const auto boolean = ParseBoolean(text)) return (*this)(*boolean);
    if (const auto integer = ParseDecimal<int64_t>(text)) return (*this)(*integer);
    const std::optional<double> real = ParseNumber(text);
    return real ? (*this)(*real) : std::nullopt;
  }

  const ColumnType& type;
  bool orders;
};

struct DescribeValue {
  std::string operator()(auto number) const { return fmt::to_string(number); }
  std::string operator()(Timestamp /*time*/) const { return "a timestamp"; }
  std::string operator()(const std::string& text) const { return "the text " + Quote(text); }
  std::string operator()(const Literal& literal) const { return Quote(literal.text); }
};

[[noreturn]] void FailWrongKind(const ColumnType& type, const ColumnValue& value) {
  constexpr const char* kWanted[] = {"a number", "a number", "true or false", "text, in quotes",
                                     "a time, as 2024-05-31 or 2024-05-31T14:30:00Z"};
  // One stray word makes text of a column of numbers.
  Cell word = 0;
  while (word < type.text_count() && IsNumber(type.TextOf(word))) ++word;
  Fail(ErrorCode::kInvalidArgument,
       "the column {} is {}{}, and cannot be compared with {}; give {}", Quote(type.name),
       NameOf(type.kind),
       word < type.text_count() ? ", with values such as " + Quote(type.TextOf(word)) : "",
       std::visit(DescribeValue(), value), kWanted[static_cast<size_t>(type.kind)]);
}

// `ranges` are ascending, and apart.
std::vector<CellRange> Complement(std::span<const CellRange> ranges) {
  std::vector<CellRange> gaps = {kAllCells};
  for (const CellRange range : ranges) {
    gaps.back().greatest = range.least - 1;
    gaps.push_back({range.greatest + 1, kAllCells.greatest});
  }
  return gaps;
}

std::vector<CellRange> Meeting(Comparison comparison, std::vector<CellRange> equal) {
  using enum Comparison;
  if (comparison == kLess) return {{kAllCells.least, equal[0].least - 1}};
  if (comparison == kAtMost) return {{kAllCells.least, equal[0].greatest}};
  if (comparison == kGreater) return {{equal[0].greatest + 1, kAllCells.greatest}};
  if (comparison == kAtLeast) return {{equal[0].least, kAllCells.greatest}};
  std::erase_if(equal, [](CellRange range) { return range.least > range.greatest; });
  std::ranges::sort(equal, {}, &CellRange::least);
  equal.erase(std::ranges::unique(equal, {}, &CellRange::least).begin(), equal.end());
  return comparison == kEqual || comparison == kIn ? equal : Complement(equal);
}

// Has the ranges of a comparison with the sorted texts take in the right ones of the others.
void AddAppendedTexts(const Condition& condition, const ColumnType& type,
                      std::vector<CellRange>& ranges) {
  using enum Comparison;
  const auto* const literal = std::get_if<Literal>(&condition.values.front());
  const std::string& value =
      literal != nullptr ? literal->text : std::get<std::string>(condition.values.front());
  const Comparison comparison = condition.comparison;
  ranges.back().greatest = std::min<WideCell>(ranges.back().greatest, type.sorted_texts() - 1);
  bool after_one = false;
  for (Cell cell = type.sorted_texts(); cell < type.text_count(); ++cell) {
    const auto order = type.TextOf(cell) <=> value;
    const bool meets = order == 0  ? comparison == kAtMost || comparison == kAtLeast
                       : order < 0 ? comparison == kAtMost || comparison == kLess
                                   : comparison == kAtLeast || comparison == kGreater;
    if (meets && !after_one) ranges.push_back({cell, cell});
    if (meets) ranges.back().greatest = cell;
    after_one = meets;
  }
}

}  // namespace

void CheckConditionSizes(size_t conditions, size_t values) {
  if (conditions <= kMaxConditions && values <= kMaxConditionValues) return;
  Fail(ErrorCode::kInvalidArgument,
       "there are {} conditions with {} values, and the limits are {} and {}; give fewer",
       conditions, values, kMaxConditions, kMaxConditionValues);
}

void CheckConditionSizes(std::span<const Condition> conditions) {
  size_t values = 0;
  for (const Condition& condition : conditions) values += condition.values.size();
  CheckConditionSizes(conditions.size(), values);
}

std::vector<Cell> RangesOf(const Condition& condition, const ColumnType& type) {
  if (type.kind == ColumnKind::kRows) {
    Fail(ErrorCode::kInvalidArgument,
         "the column {} has a row for each edge, and takes no condition", Quote(type.name));
  }
  const Comparison comparison = condition.comparison;
  if (comparison < Comparison::kIn && condition.values.size() != 1) {
    Fail(ErrorCode::kInvalidArgument,
         "the condition on {} has {} values; give one, or compare with `in`", Quote(type.name),
         condition.values.size());
  }
  const bool orders = comparison >= Comparison::kLess && comparison <= Comparison::kAtLeast;
  std::vector<CellRange> equal;
  for (const ColumnValue& value : condition.values) {
    const std::optional<CellRange> cells = std::visit(EqualCells{type, orders}, value);
    if (!cells) FailWrongKind(type, value);
    equal.push_back(*cells);
  }
  std::vector<CellRange> ranges = Meeting(comparison, std::move(equal));
  if (orders && type.sorted_texts() < type.text_count()) AddAppendedTexts(condition, type, ranges);
  std::vector<Cell> bounds;
  for (const CellRange range : ranges) {
    const WideCell least = std::max(range.least, kAllCells.least);
    const WideCell greatest = std::min(range.greatest, kAllCells.greatest);
    if (least > greatest) continue;
    bounds.insert(bounds.end(), {static_cast<Cell>(least), static_cast<Cell>(greatest)});
  }
  if (bounds.empty()) bounds = {1, 0};
  return bounds;
}

}  // namespace hopwave
