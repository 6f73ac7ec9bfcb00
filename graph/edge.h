// The ends of an edge, in whichever numbering its holder says.
#pragma once

#include <cstdint>

namespace hopwave {

struct Edge {
  uint32_t from;
  uint32_t to;

  bool operator==(const Edge&) const = default;
};

}  // namespace hopwave
