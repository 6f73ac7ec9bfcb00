// An undirected graph's input may list an edge once, or once each way.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

namespace hopwave {

// `listed` are all that the input has of the edges of one type between two vertices, each with its
// `weight`, its `arrival`, and whether it is `reversed`. One that is listed each way with equal
// weights is one edge. Moves the edges to the front, in order of arrival, and returns them.
//
// The rows of both ends keep the same ones, though what is reversed in one is not in the other.
template <typename Listed>
std::span<Listed> WithoutMirrors(std::span<Listed> listed) {
  if (listed.size() < 2) return listed;
  std::ranges::sort(listed, {}, [](const Listed& one) {
    return std::pair<double, uint64_t>(one.weight, one.arrival);
  });
  size_t kept = 0;
  for (size_t begin = 0, end = 0; begin < listed.size(); begin = end) {
    size_t reversed = listed[begin].reversed;
    for (end = begin + 1; end < listed.size() && listed[end].weight == listed[begin].weight;
         ++end) {
      reversed += listed[end].reversed;
    }
    const size_t forward = end - begin - reversed;
    const bool way = reversed == forward ? listed[begin].reversed : reversed > forward;
    for (size_t i = begin; i < end; ++i) {
      if (listed[i].reversed == way) listed[kept++] = listed[i];
    }
  }
  std::ranges::sort(listed.first(kept), {},
                    [](const Listed& one) -> uint64_t { return one.arrival; });
  return listed.first(kept);
}

}  // namespace hopwave
