// What the comments at the top of SNAP's and KONECT's edge lists declare.
#pragma once

#include <cstdint>
#include <string_view>

namespace hopwave {

class Preamble {
 public:
  // Raises kInvalidArgument for a kind of graph that cannot be read.
  void Read(std::string_view comment);

  bool undirected = false;
  uint64_t edges = 0;  // The file has at least so many rows.

 private:
  bool counts_follow_ = false;
};

}  // namespace hopwave
