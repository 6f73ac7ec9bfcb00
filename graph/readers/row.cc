#include "graph/readers/row.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <charconv>

#include "graph/ids.h"

namespace hopwave {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

constexpr bool IsBlank(char c) { return c == ' ' || c == '\t'; }

// Stops at `kept`, which is how a tab that separates fields survives.
void SkipBlanks(std::string_view& text, char kept = '\0') {
  while (!text.empty() && text[0] != kept) {
    if (!IsBlank(text[0]) && !text.starts_with(kNoBreakSpace)) return;
    text.remove_prefix(IsBlank(text[0]) ? 1 : kNoBreakSpace.size());
  }
}

bool HoldsOnlyNumbers(std::string_view text) {
  const auto words =
      absl::StrSplit(absl::string_view(text.data(), text.size()), ' ', absl::SkipEmpty());
  return std::all_of(words.begin(), words.end(),
                     [](absl::string_view word) { return IsNumber({word.data(), word.size()}); });
}

}  // namespace

std::string_view TrimBlanks(std::string_view text) {
  SkipBlanks(text);
  while (!text.empty() && (IsBlank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(IsBlank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool IsWordByte(char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); }

bool IsNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument) return false;
  text.remove_prefix(stop - text.data());
  if (text.empty()) return true;
  std::string_view exponent = text.substr(1);
  if (exponent.starts_with('+') || exponent.starts_with('-')) exponent.remove_prefix(1);
  return (*stop == 'D' || *stop == 'd') && !exponent.empty() &&
         exponent.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<double> ParseNumber(std::string_view text) {
  std::string plain(text);  // With an E where Fortran writes a D.
  std::ranges::replace_if(plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  double value = 0;
  return IsNumber(text) && absl::SimpleAtod(plain, &value) ? std::optional(value) : std::nullopt;
}

bool StartsWithNumber(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\""), line.size()));
  return IsNumber(line.substr(0, line.find_first_of(" \t,;|\"")));
}

bool IsComment(std::string_view line) {
  SkipBlanks(line);
  return line.starts_with('#') || line.starts_with('%');
}

bool IsRow(std::string_view line) {
  return !IsComment(line) &&
         TrimBlanks(line).find_first_not_of(" \t,;|\"") != std::string_view::npos;
}

bool Row::Split(std::string_view line, char separator) {
  if (!SplitAt(line, separator)) return false;
  return separator == '\t' && MixesBlanksBetweenNumbers() ? SplitAt(line, ' ') : true;
}

size_t Row::CountFilled() const {
  return std::ranges::count_if(fields_, [](const Field& field) { return !field.text.empty(); });
}

std::vector<std::string> Row::Texts() const {
  std::vector<std::string> texts;
  for (const Field& field : fields_) texts.emplace_back(field.text);
  return texts;
}

void Row::DropEmptyFields() {
  std::erase_if(fields_, [](const Field& field) { return field.text.empty() && !field.quoted; });
}

bool Row::SplitAt(std::string_view line, char separator) {
  separator_ = separator;
  fields_.clear();
  unquoted_.clear();
  if (unquoted_.capacity() < line.size()) unquoted_.reserve(line.size());  // Fields point into it.
  while (true) {
    SkipBlanks(line, separator == '\t' ? '\t' : '\0');
    if (separator == ' ') {
      if (line.empty()) return true;
      // A comment, or the attributes that NetworkX writes.
      if (size() >= 2 && (IsComment(line) || line.starts_with('{'))) return true;
    }
    if (!line.starts_with('"')) {
      TakeUnquoted(line);
    } else if (!TakeQuoted(line)) {
      return false;
    }
    if (line.empty()) return true;
    line.remove_prefix(1);
  }
}

bool Row::TakeQuoted(std::string_view& rest) {
  const size_t start = unquoted_.size();
  do {
    const size_t close = rest.find('"', 1);
    if (close == std::string_view::npos) return false;
    unquoted_ += rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    if (rest.starts_with('"')) unquoted_ += '"';
  } while (rest.starts_with('"'));
  fields_.push_back({std::string_view(unquoted_).substr(start), true});
  if (separator_ == ' ') return rest.empty() || IsBlank(rest[0]);
  SkipBlanks(rest, separator_);
  return rest.empty() || rest[0] == separator_;
}

void Row::TakeUnquoted(std::string_view& rest) {
  const auto ends_field = [this](char c) {
    return separator_ == ' ' ? IsBlank(c) : c == separator_;
  };
  std::string_view text(rest.begin(), std::ranges::find_if(rest, ends_field));
  rest.remove_prefix(text.size());
  const size_t comment = text.find(" #");
  if (comment != std::string_view::npos &&
      EndsInComment(text.substr(0, comment), text.substr(comment + 2))) {
    text = text.substr(0, comment);
    rest = {};
  }
  fields_.emplace_back().text = TrimBlanks(text);
}

// "ann,2 # note" and "1,2 #note" do, where "1,Gate #4", "1,12 #4" and "Main,12 #B" end in names.
bool Row::EndsInComment(std::string_view before, std::string_view after) const {
  if (!ParseIntegerId(TrimBlanks(before))) return false;
  if (after.empty() || IsBlank(after[0])) return true;
  return !absl::ascii_isdigit(after[0]) &&
         std::ranges::all_of(fields_, [](const Field& field) { return IsNumber(field.text); });
}

// As KONECT's files do. Where both fields have a space, they are ids such as telephone numbers.
bool Row::MixesBlanksBetweenNumbers() const {
  const auto has_space = [this](size_t i) {
    return (*this)[i].find(' ') != std::string_view::npos;
  };
  return has_space(0) != has_space(1) && !quoted(0) && !quoted(1) && HoldsOnlyNumbers((*this)[0]) &&
         HoldsOnlyNumbers((*this)[1]);
}

}  // namespace hopwave
