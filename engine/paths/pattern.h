// A regular pattern of edge types, as a property path of SPARQL 1.1, and its automaton.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hopwave {

inline constexpr size_t kMaxPatternNames = 63;
inline constexpr size_t kMaxPatternBytes = 4096;
inline constexpr size_t kMaxPatternBrackets = 64;  // Inside each other.

// Glushkov's automaton. It has a state for each name that is written, which a walk is in when its
// last edge has matched that name. So a set of states is one word.
struct Pattern {
  using States = uint64_t;

  // The state before the first edge and, in a set of what may follow, the end of the walk.
  static constexpr States kOutside = 1;

  struct Step {
    std::string type;
    bool inverse = false;
    size_t character = 0;  // Where it is written, from 1.
  };

  std::vector<Step> steps;  // steps[i] is the state i + 1.
  std::array<States, kMaxPatternNames + 1> follows{};
};

// Raises kInvalidArgument, with the position.
Pattern ParsePattern(std::string_view text);

}  // namespace hopwave
