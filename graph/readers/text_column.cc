#include "graph/readers/text_column.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "graph/columns/value_text.h"
#include "graph/names.h"

namespace hopwave {
namespace {

constexpr size_t kTextBlockBytes = size_t{1} << 16;
constexpr uint16_t kBareNa = UINT16_MAX;  // In place of a length.
static_assert(kMaxIdBytes < kBareNa);

size_t LeadingDigits(std::string_view text) {
  return std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
}

std::optional<int64_t> ParseSignedInteger(std::string_view text) {
  const bool has_plus = text.starts_with('+') && LeadingDigits(text.substr(1)) > 0;
  return ParseIntegerId(text.substr(has_plus ? 1 : 0));
}

// A number with that decimal mark, and perhaps the other mark between its thousands. Digits that a
// number would not keep, as in 007 or past 64 bits, make a code.
std::optional<double> ParseMarkedReal(std::string_view text, char decimal, char thousands) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const size_t digits = LeadingDigits(text);
  const bool too_long = digits == text.size() && !ParseDecimal<int64_t>(text);
  if (too_long || (digits > 1 && text[0] == '0') || text.starts_with('-')) return std::nullopt;
  std::string plain(text.substr(0, digits));
  std::string_view rest = text.substr(digits);
  for (; digits >= 1 && digits <= 3 && text[0] != '0' && rest.starts_with(thousands) &&
         LeadingDigits(rest.substr(1)) == 3;
       rest.remove_prefix(4)) {
    plain += rest.substr(1, 3);
  }
  if (rest.find(thousands) != std::string_view::npos) return std::nullopt;
  std::ranges::replace_copy(rest, std::back_inserter(plain), decimal, '.');
  const std::optional<double> real = ParseDecimal<double>(plain);
  return real && negative ? -*real : real;
}

// Of a text that ParseMarkedReal() takes.
double RealIn(const std::string& column, std::string_view text, char decimal, char thousands) {
  const double real = ParseMarkedReal(text, decimal, thousands).value();
  if (std::abs(real) < kExactReals) return real;
  std::string digits(text);
  std::erase(digits, thousands);
  const std::optional<int64_t> integer = ParseSignedInteger(digits);
  return integer ? WidenExactly(*integer, column) : real;
}

// Whether it starts with a day and a month, either way round, and a year.
bool StartsWithDayOrMonth(std::string_view text) {
  char mark = '\0';
  for (int part = 0; part < 2; ++part) {
    const size_t digits = LeadingDigits(text);
    if (digits < 1 || digits > 2 || digits == text.size()) return false;
    if (part == 1 && text[digits] != mark) return false;
    mark = text[digits];
    text.remove_prefix(digits + 1);
  }
  const size_t year = LeadingDigits(text);
  return (year == text.size() || text[year] == ' ') &&
         (mark == '/' ? year == 2 || year == 4 : (mark == '.' || mark == '-') && year == 4);
}

}  // namespace

TextColumn::TextColumn(std::string name, std::string time_format, bool is_text, bool doubts_points)
    : name_(std::move(name)), time_format_(std::move(time_format)), doubts_points_(doubts_points) {
  if (!is_text) fits_.set().set(kFormattedTime, !time_format_.empty());
}

bool TextColumn::Fits(Reading reading, std::string_view text) const {
  switch (reading) {
    case kFormattedTime:
      try {
        return ParseTimestamp(text, time_format_).has_value();
      } catch (const Error&) {
        return true;  // It is refused if the column is one of times.
      }
    case kBoolean:
      return ParseBoolean(text).has_value();
    case kInteger:
      return ParseSignedInteger(text).value_or(kMissingInteger) != kMissingInteger;
    case kPointReal:
      return ParseMarkedReal(text, '.', ',').has_value();
    case kCommaReal:
      return ParseMarkedReal(text, ',', '.').has_value();
    case kIsoTime:
      try {
        return ParseTimestamp(text).has_value();
      } catch (const Error&) {
        return true;
      }
    default:
      return StartsWithDayOrMonth(text);
  }
}

void TextColumn::Add(std::string_view text) {
  CheckText("column's value", text, kMaxIdBytes);
  if (!std::exchange(has_values_, true)) first_value_ = text;
  const bool has_mark = text.find_first_of(doubts_points_ ? ",." : ",") != std::string_view::npos;
  if (has_mark && first_in_doubt_.empty()) first_in_doubt_ = text;
  has_only_codes_ &= text.size() == 2 && std::ranges::all_of(text, absl::ascii_isupper);
  for (size_t i = 0; i < fits_.size(); ++i) {
    const auto reading = static_cast<Reading>(i);
    const bool implied = (reading == kPointReal || reading == kCommaReal) && fits_[kInteger];
    if (fits_[i] && !implied) fits_[i] = Fits(reading, text);
  }
  Keep(static_cast<uint16_t>(text.size()), text);
}

void TextColumn::AddMissing(std::string_view mark) { Keep(mark == "NA" ? kBareNa : 0, ""); }

void TextColumn::Keep(uint16_t length, std::string_view text) {
  if (blocks_.empty() || blocks_.back().size() + sizeof(length) + text.size() > kTextBlockBytes) {
    blocks_.emplace_back().reserve(kTextBlockBytes);
  }
  Array<char>& block = blocks_.back();
  const auto* const bytes = reinterpret_cast<const char*>(&length);
  block.insert(block.end(), bytes, bytes + sizeof(length));
  block.insert(block.end(), text.begin(), text.end());
}

TextColumn::Reading TextColumn::Choose() const {
  if (!has_values_ && fits_.any()) return kPointReal;
  size_t first = 0;
  while (first < fits_.size() && !fits_[first]) ++first;
  if (first == kPointReal && fits_[kCommaReal] && !first_in_doubt_.empty()) {
    Fail(ErrorCode::kInvalidArgument,
         "in the column {}, the mark in {} may be decimal, or between thousands; write the values "
         "as 1250, or as 1.25 or 1.2500",
         Quote(name_), Quote(first_in_doubt_));
  }
  if (first == kDoubtfulTime) {
    Fail(ErrorCode::kInvalidArgument,
         "the column {} has dates such as {}, with the day or the month first; give a format that "
         "fits them all, as --time-format '%d/%m/%Y %H:%M' (time_format in Python)",
         Quote(name_), Quote(first_value_));
  }
  return static_cast<Reading>(first);
}

void TextColumn::Convert(Reading reading, std::string_view text, ColumnCollector& column) const {
  switch (reading) {
    case kFormattedTime:
      return column.AddInteger(ColumnKind::kTimestamp, ParseTimestamp(text, time_format_).value());
    case kBoolean:
      return column.AddInteger(ColumnKind::kBoolean, ParseBoolean(text).value() ? 1 : 0);
    case kInteger:
      return column.AddInteger(ColumnKind::kInt64, ParseSignedInteger(text).value());
    case kPointReal:
      return column.AddReal(RealIn(name_, text, '.', ','));
    case kCommaReal:
      return column.AddReal(RealIn(name_, text, ',', '.'));
    case kIsoTime:
      return column.AddInteger(ColumnKind::kTimestamp, ParseTimestamp(text).value());
    default:
      return column.AddText(text);
  }
}

TypedColumn TextColumn::Finish(ChunkStore* store, Checkpoint checkpoint) && {
  const Reading reading = Choose();
  const bool keeps_na = reading == kText && has_only_codes_;
  ColumnCollector column({name_, reading == kText ? ColumnKind::kText : ColumnKind::kFloat64},
                         store);
  for (Array<char>& block : blocks_) {
    checkpoint();
    for (std::string_view rest(block.data(), block.size()); !rest.empty();) {
      uint16_t length = 0;
      std::memcpy(&length, rest.data(), sizeof(length));
      rest.remove_prefix(sizeof(length));
      if (length == 0 || length == kBareNa) {
        column.AddText(length == kBareNa && keeps_na ? "NA" : "");
        continue;
      }
      Convert(reading, rest.substr(0, length), column);
      rest.remove_prefix(length);
    }
    block = Array<char>();
  }
  return std::move(column).Finish();
}

}  // namespace hopwave
