// A column of a text table. Its kind follows from all of its values, so it keeps them as written
// until the last has come.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "graph/columns/column.h"

namespace hopwave {

class TextColumn {
 public:
  // `time_format` is strptime's, or empty. With `is_text`, no other kind is tried. `doubts_points`
  // is for a file of a kind in which a point often stands between thousands.
  TextColumn(std::string name, std::string time_format, bool is_text, bool doubts_points);

  const std::string& name() const { return name_; }
  bool uses_time_format() const { return has_values_ && fits_[kFormattedTime]; }

  // All three raise kInvalidArgument.
  void Add(std::string_view text);
  void AddMissing(std::string_view mark);
  TypedColumn Finish(ChunkStore* store, Checkpoint checkpoint) &&;

 private:
  // The first that fits every value is taken, and text if none does.
  enum Reading {
    kFormattedTime,
    kBoolean,
    kInteger,
    kPointReal,  // As 1250.5 or 1,250.5.
    kCommaReal,  // As 1250,5 or 1.250,5.
    kIsoTime,
    kDoubtfulTime,  // As 01/02/2024.
    kText,
  };

  bool Fits(Reading reading, std::string_view text) const;
  Reading Choose() const;
  void Convert(Reading reading, std::string_view text, ColumnCollector& column) const;
  void Keep(uint16_t length, std::string_view text);

  std::string name_;
  std::string time_format_;
  bool doubts_points_;
  std::bitset<kText> fits_;
  bool has_values_ = false;
  bool has_only_codes_ = true;  // Of two capitals, among which NA is one.
  std::string first_value_;
  std::string first_in_doubt_;
  std::vector<Array<char>> blocks_;  // Each value is two bytes of length, and then its bytes.
};

}  // namespace hopwave
