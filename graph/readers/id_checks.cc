#include "graph/readers/id_checks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "graph/ids.h"
#include "graph/spellings.h"

namespace hopwave {
namespace {

constexpr size_t kNone = std::string_view::npos;

// "1.23457E+11", to which a spreadsheet rounds many different ids.
bool HasExponent(std::string_view id) { return id.find('+', 1) != kNone && IsNumber(id); }

// "2,000" or "1 500 000". Spreadsheets write those spaces as no-break spaces.
bool HasThousandsSeparators(std::string_view text) {
  if (!absl::ascii_isdigit(text.front()) || text.find_first_of(", \xc2\xe2") == kNone) return false;
  const std::string id =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\u00a0", " "}, {"\u202f", " "}});
  if (id.size() < 5 || id.size() % 4 == 0) return false;
  for (size_t i = 0; i < id.size(); ++i) {
    const bool between_groups = (id.size() - i) % 4 == 0;
    if (between_groups ? id[i] != ',' && id[i] != ' ' : !absl::ascii_isdigit(id[i])) return false;
  }
  return true;
}

bool IsSeparator(char c) { return c == ',' || c == ';' || c == '|'; }

}  // namespace

bool IsMissing(const Row& row, size_t column) {
  return row[column].empty() ||
         (!row.quoted(column) && std::ranges::count(kMissingMarks, row[column]) > 0);
}

bool NeedsQuotes(std::string_view id) {
  // Some spreadsheets split at semicolons and tabs. Some readers start a comment at # or %.
  if (id.find_first_of("\",;|\t\r\n#%") != kNone || TrimBlanks(id) != id) return true;
  if (id.empty() || ParseIntegerId(id)) return false;
  Row row;
  row.Split(id, ',');
  return FindIdFault(row, 0) || !IntegerPartOfWholeReal(id).empty();
}

std::optional<std::string> FindIdFault(const Row& row, size_t column) {
  const std::string_view id = row[column];
  if (std::ranges::any_of(id, [](char c) { return absl::ascii_iscntrl(c); })) {
    return fmt::format(
        "the id {} holds a control character; remove it, and use one separator throughout",
        Quote(id));
  }
  if (row.quoted(column)) return std::nullopt;
  if (IsMissing(row, column)) {
    return fmt::format("{} stands for a missing id; put it in double quotes if it is one",
                       Quote(id));
  }
  if (HasExponent(id) || HasThousandsSeparators(id)) {
    return fmt::format(
        "the id {} is a formatted number; save the ids as plain digits, or put them in double "
        "quotes to keep them as text",
        Quote(id));
  }
  // Arrows, rules under a header and dashes for nothing; "1: 2 3"; a second kind of separator.
  if (std::ranges::none_of(id, IsWordByte) || (row.separator() == ' ' && id.ends_with(':')) ||
      IsSeparator(id.front()) || IsSeparator(id.back())) {
    return fmt::format(
        "{} seems to be a filler or to hold a separator; remove that, or put it in double quotes "
        "if it is an id",
        Quote(id));
  }
  return std::nullopt;
}

std::string DescribeOpenQuote(std::string_view line) {
  return fmt::format(
      "a quote in {} does not close at the end of its field; close it on the same line, and "
      "double any quote inside",
      Quote(line));
}

}  // namespace hopwave
