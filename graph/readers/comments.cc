#include "graph/readers/comments.h"

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/line_reader.h"
#include "graph/readers/table_layout.h"

namespace hopwave {
namespace {

// "#rust", as against "# rust" or "#----".
bool IsTight(std::string_view comment) { return comment.size() > 1 && IsWordByte(comment[1]); }

void RefuseSpreadsheetError(std::string_view line) {
  for (const std::string_view error :
       {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}) {
    if (!line.starts_with(error)) continue;
    Fail(ErrorCode::kInvalidArgument,
         "{} starts with a spreadsheet's error value; correct or remove the row", Quote(line));
  }
}

// Removes the next line that is not empty from `ahead`, and returns it if it is a row.
std::string_view TakeRow(std::string_view& ahead) {
  while (!ahead.empty()) {
    const std::string_view line = TakeLine(ahead);
    if (IsComment(line)) break;
    if (IsRow(line)) return line;
  }
  return {};
}

}  // namespace

std::optional<std::string_view> Comments::AsHeader(std::string_view line) const {
  if (!IsComment(line)) return std::nullopt;
  const std::string_view header = line.substr(line.find_first_of("#%") + 1);
  std::string_view ahead = input_.lines().ahead();
  const std::string_view below = TakeRow(ahead);
  Row names;
  Row row;
  for (const char usual : kSeparators) {
    const char separator = table_.delimiter.value_or(usual);
    if (!names.Split(header, separator) || names.CountFilled() == 0 || names.size() < 2) continue;
    if (!row.Split(below, separator) || row.size() != names.size() || table_.is_header(row)) break;
    // Spreadsheets call their column of row numbers "#".
    const bool numbers_rows = names[0].empty() && !IsNumber(names[1]) && IsNumber(row[0]);
    if (numbers_rows || table_.heads(names, SampleRows(below, ahead))) return header;
  }
  return std::nullopt;
}

void Comments::Skip(std::string_view comment) {
  RefuseSpreadsheetError(comment);
  if (!IsTight(comment) || suspect_) return;
  if (!in_rows_) {
    above_rows_ = {std::string(comment), input_.place()};
  } else if (FitsTheTable(comment)) {
    suspect_ = {std::string(comment), input_.place()};
    RefuseSuspect();
  }
}

void Comments::StartRows(char separator, size_t width, bool below_header) {
  in_rows_ = true;
  separator_ = separator;
  width_ = width;
  may_be_data_ = may_be_data_ || (below_header && separator != ' ');
  std::optional<Line> above = std::exchange(above_rows_, std::nullopt);
  if (above && !below_header && FitsTheTable(above->text)) {
    Row names;
    names.Split(above->text, separator);
    if (!table_.is_header(names)) suspect_ = std::move(above);
  }
  RefuseSuspect();
}

void Comments::NoteTextId() {
  may_be_data_ = true;
  RefuseSuspect();
}

bool Comments::FitsTheTable(std::string_view comment) const {
  Row row;
  return row.Split(comment, separator_) && row.size() == width_;
}

void Comments::RefuseSuspect() const {
  if (!suspect_ || !may_be_data_) return;
  input_.Blame(suspect_->place);
  Fail(ErrorCode::kInvalidArgument,
       "{} may be a comment or {}; put a space after the {}, or the first field in double quotes",
       Quote(suspect_->text), table_.row_is, suspect_->text[0]);
}

}  // namespace hopwave
