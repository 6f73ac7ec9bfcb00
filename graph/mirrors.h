// Which of the parallel edges that an input lists are one edge.
#pragma once

#include <algorithm>
#include <compare>
#include <span>
#include <utility>
#include "graph/columns/cell.h"

namespace hopwave {

// `listed` are all that the input has of the edges of one type between two vertices, each with its
// `arrival`. compare(a, b) orders two by their values. Calls keep(equal, kept) for each run with
// equal values, and returns those for which that calls kept(edge): in front, in order of arrival.
template <typename Listed>
std::span<Listed> KeepOfEqual(std::span<Listed> listed, auto compare, auto keep) {
  if (listed.size() < 2) return listed;
  std::ranges::sort(listed, [&](const Listed& a, const Listed& b) {
    const auto order = compare(a, b);
    return std::is_eq(order) ? a.arrival < b.arrival : std::is_lt(order);
  });
  size_t count = 0;
  for (size_t begin = 0, end = 0; begin < listed.size(); begin = end) {
    while (end < listed.size() && std::is_eq(compare(listed[end], listed[begin]))) ++end;
    keep(listed.subspan(begin, end - begin), [&](const Listed& one) { listed[count++] = one; });
  }
  std::ranges::sort(listed.first(count), {},
                    [](const Listed& one) -> uint64_t { return one.arrival; });
  return listed.first(count);
}

template <typename Listed>
std::span<Listed> WithoutRepeats(std::span<Listed> listed, auto compare) {
  return KeepOfEqual(listed, compare, [](std::span<Listed> equal, auto kept) { kept(equal[0]); });
}

// An undirected edge may be listed once, or once each way with equal values. Each of `listed` also
// has its `weight`, and whether it is `reversed`. The rows of both ends keep the same ones, though
// what is reversed in one is not in the other.
template <typename Listed>
std::span<Listed> WithoutMirrors(std::span<Listed> listed, auto compare_cells) {
  const auto compare = [&](const Listed& a, const Listed& b) -> std::strong_ordering {
    const auto order = CellOf(a.weight) <=> CellOf(b.weight);
    return std::is_eq(order) ? compare_cells(a, b) : order;
  };
  return KeepOfEqual(listed, compare, [](std::span<Listed> equal, auto kept) {
    const size_t reversed =
        std::ranges::count_if(equal, [](const Listed& one) -> bool { return one.reversed; });
    const bool way = 2 * reversed == equal.size() ? equal[0].reversed : 2 * reversed > equal.size();
    for (const Listed& one : equal) {
      if (one.reversed == way) kept(one);
    }
  });
}

}  // namespace hopwave
