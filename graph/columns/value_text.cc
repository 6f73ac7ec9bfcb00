#include "graph/columns/value_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

constexpr std::string_view kOperatorBytes = "<>=!";

// Where one is the start of another, the longer comes first.
constexpr std::pair<std::string_view, Comparison> kOperators[] = {
    {"==", Comparison::kEqual},    {"!=", Comparison::kNotEqual}, {"<>", Comparison::kNotEqual},
    {"<=", Comparison::kAtMost},   {">=", Comparison::kAtLeast},  {"=", Comparison::kEqual},
    {"<", Comparison::kLess},      {">", Comparison::kGreater},   {"in", Comparison::kIn},
    {"not in", Comparison::kNotIn}};

class ConditionParser {
 public:
  explicit ConditionParser(std::string_view text) : text_(text), lower_(text) {
    absl::AsciiStrToLower(&lower_);
  }

  Condition Parse() {
    Condition condition{.column = AtQuote() ? Quoted() : BareName()};
    condition.comparison = Operator();
    if (condition.comparison >= Comparison::kIn) {
      condition.values = List();
    } else {
      condition.values = {Value("")};
    }
    if (SkipBlanks(); at_ < text_.size()) Refuse("the condition should end");
    return condition;
  }

 private:
  [[noreturn]] void Refuse(std::string_view fault) const {
    Fail(ErrorCode::kInvalidArgument,
         "in the condition {}, {} at character {}; write one as amount>=1000 or as currency in "
         "EUR,GBP, and put odd names and values in quotes",
         Quote(text_), fault, at_ + 1);
  }

  void SkipBlanks() { at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size()); }

  bool Take(char wanted) {
    SkipBlanks();
    const bool found = at_ < text_.size() && text_[at_] == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  bool AtQuote() {
    SkipBlanks();
    return at_ < text_.size() && (text_[at_] == '"' || text_[at_] == '\'');
  }

  // A quote inside is doubled.
  std::string Quoted() {
    const char quote = text_[at_];
    std::string inside;
    while (true) {
      const size_t close = text_.find(quote, at_ + 1);
      if (close == std::string_view::npos) Refuse("a quote that does not close opens");
      inside += text_.substr(at_ + 1, close - at_ - 1);
      at_ = close + 1;
      if (!text_.substr(at_).starts_with(quote)) return inside;
      inside += quote;
    }
  }

  std::string Bare(size_t end, std::string_view what) {
    const std::string_view bare = TrimBlanks(text_.substr(at_, end - at_));
    if (bare.empty()) Refuse(fmt::format("{} is missing", what));
    at_ = end;
    return std::string(bare);
  }

  std::string BareName() {
    size_t end = text_.find_first_of(kOperatorBytes, at_);
    // A name such as "amount in EUR" may stand before a sign.
    for (const char* word : {" not in ", " not in(", " not in[", " in ", " in(", " in["}) {
      if (end == std::string_view::npos) end = lower_.find(word, at_);
    }
    return Bare(std::min(end, text_.size()), "the column");
  }

  Comparison Operator() {
    SkipBlanks();
    for (const auto& [spelling, comparison] : kOperators) {
      if (lower_.compare(at_, spelling.size(), spelling) != 0) continue;
      at_ += spelling.size();
      return comparison;
    }
    Refuse("one of ==, !=, <, <=, >, >=, in and not in should be");
  }

  ColumnValue Value(std::string_view ends) {
    if (AtQuote()) return Quoted();
    const size_t end = std::min(text_.find_first_of(ends, at_), text_.size());
    if (const size_t sign = text_.find_first_of(kOperatorBytes, at_); sign < end) {
      at_ = sign;
      Refuse("a second comparison starts");
    }
    return Literal{Bare(end, "a value")};
  }

  std::vector<ColumnValue> List() {
    const std::string_view ends = Take('(') ? ",)" : Take('[') ? ",]" : ",";
    std::vector<ColumnValue> values = {Value(ends)};
    while (Take(',')) values.push_back(Value(ends));
    if (ends.size() > 1 && !Take(ends.back())) Refuse("the list should close");
    return values;
  }

  std::string_view text_;
  std::string lower_;
  size_t at_ = 0;
};

}  // namespace

std::optional<bool> ParseBoolean(std::string_view text) {
  const absl::string_view word(text.data(), text.size());
  if (absl::EqualsIgnoreCase(word, "true")) return true;
  return absl::EqualsIgnoreCase(word, "false") ? std::optional(false) : std::nullopt;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, const std::string& format) {
  absl::Time time;
  if (!absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr)) return std::nullopt;
  const int64_t nanoseconds = absl::ToUnixNanos(time);  // It saturates.
  if (nanoseconds != INT64_MIN && nanoseconds != INT64_MAX) return nanoseconds;
  Fail(
      ErrorCode::kInvalidArgument,
      "the time {} is outside the years 1678 to 2261, which a timestamp holds; change it, or leave "
      "it empty",
      Quote(text));
}

std::optional<int64_t> ParseTimestamp(std::string_view text) {
  constexpr size_t kYear = 4;
  if (text.size() <= kYear || (text[kYear] != '-' && text[kYear] != '/') ||
      !std::ranges::all_of(text.substr(0, kYear), absl::ascii_isdigit)) {
    return std::nullopt;
  }
  if (text.ends_with(" UTC")) text.remove_suffix(4);
  std::string format = text[kYear] == '-' ? "%Y-%m-%d" : "%Y/%m/%d";
  if (const size_t gap = text.find_first_of("T "); gap != std::string_view::npos) {
    const std::string_view clock = text.substr(gap + 1);
    const size_t zone = clock.find_first_of("+-Z");
    format += text[gap];
    format += std::ranges::count(clock.substr(0, zone), ':') > 1 ? "%H:%M:%E*S" : "%H:%M";
    if (zone != std::string_view::npos) format += " %Ez";
  }
  return ParseTimestamp(text, format);
}

std::string FormatValue(const ColumnValues& values, size_t index) {
  if (HasDictionary(values.kind)) return values.texts[index];
  if (values.kind == ColumnKind::kFloat64) {
    return std::isnan(values.reals[index]) ? "" : fmt::to_string(values.reals[index]);
  }
  const int64_t integer = values.integers[index];
  if (integer == kMissingInteger) return "";
  if (values.kind == ColumnKind::kBoolean) return integer != 0 ? "true" : "false";
  if (values.kind == ColumnKind::kInt64) return std::to_string(integer);
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixNanos(integer),
                          absl::UTCTimeZone());
}

Condition ParseCondition(std::string_view text) {
  if (text.size() > kMaxConditionBytes) {
    Fail(ErrorCode::kInvalidArgument, "a condition has {} bytes, and the limit is {}; shorten it",
         text.size(), kMaxConditionBytes);
  }
  return ConditionParser(text).Parse();
}

}  // namespace hopwave
