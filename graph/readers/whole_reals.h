// One missing value makes pandas write a column of integers as reals, and "3.0" beside "3" would
// split a vertex in two. So such ids are read as integers where gaps are expected, and are
// otherwise watched.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "graph/id_map.h"
#include "graph/readers/input.h"

namespace hopwave {

class WholeReals {
 public:
  WholeReals(Input& input, bool expects_gaps) : input_(input), expects_gaps_(expects_gaps) {}

  // The id that an unquoted field of the current line stands for.
  std::string_view Read(std::string_view field);

  // Throws if `ids` has the integer that one of them spells, as text.
  void RefuseTwoSpellings(const IdMap& ids) const;

 private:
  Input& input_;
  bool expects_gaps_;
  std::map<std::string, Location> seen_;
};

}  // namespace hopwave
