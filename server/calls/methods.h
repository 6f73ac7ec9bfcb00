// The API's RPCs, numbered, so that a call looks nothing up by name.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace hopwave::server {

class Method {
 public:
  enum Kind {
    kChanges,  // It needs an admin.
    kReads,

    // It is often over in a moment, and can start afresh after any of its checkpoints: it changes
    // nothing, reads no stream, and passes its last checkpoint before it replies.
    kOvertakes,
  };

  struct Entry {
    std::string_view name;
    Kind kind;
  };

  static constexpr auto kAll = std::to_array<Entry>({
      {"LoadGraph", kChanges},
      {"ChooseColumns", kOvertakes},
      {"EstimateLoad", kReads},
      {"ActivateGraph", kChanges},
      {"DiscardGraph", kChanges},
      {"ChangeEdges", kChanges},
      {"ListGraphs", kOvertakes},
      {"DescribeGraph", kOvertakes},
      {"UnloadGraph", kChanges},
      {"ListVertices", kReads},
      {"DescribeServer", kOvertakes},
      {"Bfs", kOvertakes},
      {"BfsBatch", kReads},
      {"Reach", kOvertakes},
      {"ReachStream", kOvertakes},
      {"ExpandFrontier", kReads},
      {"PutVertexSet", kChanges},
      {"GetVertexSet", kReads},
      {"DropVertexSet", kChanges},
      {"ScatterAdd", kReads},
      {"Scatter", kReads},
      {"ScatterReduce", kReads},
      {"Gather", kReads},
      {"PutFeatures", kChanges},
      {"GetFeatures", kReads},
      {"DropFeatures", kChanges},
      {"Aggregate", kReads},
      {"Sample", kReads},
      {"other", kChanges},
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
  bool only_reads() const { return kAll[index_].kind != kChanges; }
  bool overtakes() const { return kAll[index_].kind == kOvertakes; }

 private:
  explicit Method(const Entry* entry) : index_(entry - kAll.data()) {}

  size_t index_ = 0;
};

}  // namespace hopwave::server
