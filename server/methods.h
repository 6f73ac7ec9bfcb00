// The API's RPCs, numbered, so that a call looks nothing up by name.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace hopwave::server {

class Method {
 public:
  struct Entry {
    std::string_view name;

    // Whether it is often over in a moment, and can start afresh after any of its checkpoints: it
    // changes nothing, reads no stream, and passes its last checkpoint before it replies.
    bool overtakes;
  };

  static constexpr auto kAll = std::to_array<Entry>({
      {"LoadGraph", false},     {"EstimateLoad", false}, {"ActivateGraph", false},
      {"DiscardGraph", false},  {"ChangeEdges", false},  {"ListGraphs", true},
      {"DescribeGraph", true},  {"UnloadGraph", false},  {"ListVertices", false},
      {"DescribeServer", true}, {"Bfs", true},           {"BfsBatch", false},
      {"Reach", true},          {"ReachStream", true},   {"ExpandFrontier", false},
      {"PutVertexSet", false},  {"GetVertexSet", false}, {"DropVertexSet", false},
      {"ScatterAdd", false},    {"Scatter", false},      {"ScatterReduce", false},
      {"Gather", false},        {"PutFeatures", false},  {"GetFeatures", false},
      {"DropFeatures", false},  {"Aggregate", false},    {"Sample", false},
      {"other", false},
  });

  // A name that is not listed does not compile.
  consteval Method(const char* name) {
    while (kAll.at(index_).name != name) ++index_;
  }

  // "other" for a name that is not listed.
  static Method Named(std::string_view name) {
    return Method(std::ranges::find(kAll.begin(), kAll.end() - 1, name, &Entry::name));
  }

  size_t index() const { return index_; }
  std::string_view name() const { return kAll[index_].name; }
  bool overtakes() const { return kAll[index_].overtakes; }

 private:
  explicit Method(const Entry* entry) : index_(entry - kAll.data()) {}

  size_t index_ = 0;
};

}  // namespace hopwave::server
