// One line of a text table, split into fields.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.h"

namespace hopwave {

// Lines that are neither empty nor comments.
using Rows = std::span<const std::string_view>;

// In the order in which they are tried.
inline constexpr char kSeparators[] = {'\t', '|', ';', ',', ' '};

// Without the spaces, tabs and no-break spaces at either end.
std::string_view TrimBlanks(std::string_view text);

// A letter, a digit, or part of a character beyond ASCII.
bool IsWordByte(char c);

// Whether `text` is an integer or a real number, in any of the spellings of C and Fortran.
bool IsNumber(std::string_view text);
std::optional<double> ParseNumber(std::string_view text);

// Whether the first field of `line` is a number, whatever the separator.
bool StartsWithNumber(std::string_view line);

// Whether `line` starts with # or %, after any blanks.
bool IsComment(std::string_view line);

// Whether `line` has more than blanks and separators, and is not a comment.
bool IsRow(std::string_view line);

// Reused, it allocates only to grow.
class Row {
 public:
  // Splits at `separator`, of which a space stands for any run of spaces and tabs. Fields lose the
  // blanks around them and their CSV quoting. Returns false if a quote does not close at the end of
  // its field. The fields borrow from `line`, and last until the next call.
  bool Split(std::string_view line, char separator);

  // As given to Split(), or a space where numbers were set apart by both tabs and spaces.
  char separator() const { return separator_; }

  size_t size() const { return fields_.size(); }
  size_t CountFilled() const;
  std::vector<std::string> Texts() const;
  void DropEmptyFields();

  // A field past the last is empty, and not quoted.
  std::string_view operator[](size_t index) const {
    return index < size() ? fields_[index].text : std::string_view();
  }
  bool quoted(size_t index) const { return index < size() && fields_[index].quoted; }

 private:
  struct Field {
    std::string_view text;
    bool quoted = false;
  };

  bool SplitAt(std::string_view line, char separator);
  bool TakeQuoted(std::string_view& rest);
  void TakeUnquoted(std::string_view& rest);
  bool EndsInComment(std::string_view before, std::string_view after) const;
  bool MixesBlanksBetweenNumbers() const;

  char separator_ = ' ';
  Array<Field> fields_;
  std::string unquoted_;
};

}  // namespace hopwave
