// The attributes of a GraphML file's nodes, or of its edges.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/columns/column.h"

namespace hopwave {

inline constexpr std::string_view kOrChooseAttributes =
    "or name the attributes to keep with --edge-column (edge_columns in Python)";

// As a file has it, with the kind that its key declares.
struct GraphmlValue {
  ColumnKind kind = ColumnKind::kText;
  std::string text;
};

// By the attribute's name. Several keys, of different kinds, may share one.
using GraphmlValues = absl::flat_hash_map<std::string, GraphmlValue>;

// Raises kInvalidArgument for an `attr.type` that GraphML lacks.
ColumnKind KindOfGraphmlType(std::string_view type);

// A column for each attribute that some element has.
class GraphmlColumns {
 public:
  explicit GraphmlColumns(ChunkStore* store) : store_(store) {}

  // Takes the next element's. Raises kInvalidArgument for one that is not of its kind.
  void Add(const GraphmlValues& values);

  // By name. Strings that are all times make a column of times, which GraphML has no type for.
  std::vector<TypedColumn> Finish() &&;

 private:
  struct Attribute {
    ColumnCollector declared;
    std::optional<ColumnCollector> times;  // For as long as every value is one.

    void Add(const GraphmlValue& value);
  };

  ChunkStore* store_;
  std::vector<Attribute> attributes_;
  uint64_t elements_ = 0;
};

}  // namespace hopwave
