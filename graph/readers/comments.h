// Which of a table's lines that start with # or % are comments. The others are headers, as
// "#,from,to" is, or may be rows, as "#rust,#go" may.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "graph/readers/input.h"
#include "graph/readers/row.h"

namespace hopwave {

class Comments {
 public:
  struct Table {
    std::string_view row_is;                          // For messages, as in "an edge".
    std::function<bool(const Row& names)> is_header;  // Whether these are well-known names.
    std::function<bool(const Row& names, Rows below)>
        heads;  // Whether a comment with them is the header.
    std::optional<char> delimiter;
  };

  Comments(Input& input, Table table) : input_(input), table_(std::move(table)) {}

  // For the line just taken, above a file's first row. If it is a header that the rows need, this
  // gives it without its mark.
  std::optional<std::string_view> AsHeader(std::string_view line) const;

  // These three raise kInvalidArgument once a comment is known that would also do as a row.
  void Skip(std::string_view comment);
  void StartRows(char separator, size_t width, bool below_header);
  void NoteTextId();

  void StartFile() { in_rows_ = false; }

 private:
  struct Line {
    std::string text;
    Location place;
  };

  bool FitsTheTable(std::string_view comment) const;
  void RefuseSuspect() const;

  Input& input_;
  Table table_;
  bool in_rows_ = false;
  char separator_ = ' ';
  size_t width_ = 0;
  // Among plain integers, "#7 8" is a row that was commented out. Elsewhere nothing tells.
  bool may_be_data_ = false;
  std::optional<Line> above_rows_;  // The last, kept until the table's width is known.
  std::optional<Line> suspect_;
};

}  // namespace hopwave
