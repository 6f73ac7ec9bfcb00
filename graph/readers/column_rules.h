// Which columns of a table hold its edges. Files, DataFrames and Parquet all go by this.
#pragma once

#include <optional>

#include "graph/readers/column_names.h"
#include "graph/readers/read_graph.h"

namespace hopwave {

// A further column, whose values the edges keep.
struct KeptColumn {
  size_t position;
  std::string name;
};

// From 0.
struct Columns {
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> type;
  std::optional<size_t> weight;
  std::optional<size_t> direction;  // Gephi's "Type".
  std::vector<KeptColumn> kept;

  // Whether rows are read as they would be under no header.
  bool plain() const {
    return source == 0 && target == 1 && !type && !weight && !direction && kept.empty();
  }
  ColumnRole RoleOf(size_t column) const;
  ColumnNames Named(std::span<const ColumnReport> report) const;
};

// The column that a name or a position from 1 chooses, unless that is empty. Raises
// kInvalidArgument.
std::optional<size_t> FindChosen(const std::string& choice, Names names, size_t width);

// `names` are the header's, or none. Raises kInvalidArgument where the ends would be a guess.
Columns ChooseColumns(Names names, Names first_row, const ReadOptions& options);

// Whether a value of the column of directions says "Undirected". Nothing unless it is one of the
// two.
std::optional<bool> IsUndirected(std::string_view direction);

}  // namespace hopwave
