// What the graph tests share: graphs as short strings, and a small memory budget.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "graph/edge_list.h"
#include "tests/support/chunks.h"

namespace hopwave::testing {

inline std::string IdAt(const IdMap& ids, uint32_t position) {
  const Label label = ids.LabelAt(Position{position});
  IdStorage storage;
  return std::visit([](auto column) { return fmt::to_string(column[0]); },
                    ids.Resolve({&label, 1}, storage));
}

// In public order.
inline std::vector<std::string> IdsOf(const IdMap& ids) {
  std::vector<std::string> texts(ids.size());
  for (uint32_t position = 0; position < ids.size(); ++position) {
    texts[position] = IdAt(ids, position);
  }
  return texts;
}

// "a>b c>d", in input order.
inline std::string EdgesOf(const EdgeList& graph) {
  const std::vector<std::string> ids = IdsOf(graph.ids);
  std::string text;
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    for (const Edge edge : chunk) {
      text.append(text.empty() ? "" : " ").append(ids[edge.from]).append(">").append(ids[edge.to]);
    }
  }
  return text;
}

// Leaves `room` bytes of HostBudget() for as long as it lives.
class TightBudget {
 public:
  explicit TightBudget(uint64_t room) { HostBudget().set_limit(HostBudget().used() + room); }
  ~TightBudget() { HostBudget().set_limit(limit_); }

 private:
  const uint64_t limit_ = HostBudget().limit();
};

}  // namespace hopwave::testing
