// The further columns of a table that a load keeps beside its edges.
#pragma once

#include <span>
#include <vector>

#include "graph/readers/column_rules.h"
#include "graph/readers/text_column.h"

namespace hopwave {

// Those that `options` choose. One that `roles` has for weights or types is a column already.
// Raises kInvalidArgument.
std::vector<KeptColumn> ChooseKeptColumns(Names names, size_t width, const Columns& roles,
                                          const ReadOptions& options);

// Collects their values from the parts of a text table.
class KeptValues {
 public:
  explicit KeptValues(const ReadOptions& options) : options_(options) {}

  // Raises kInvalidArgument unless they have the names of the first part's.
  void StartPart(std::span<const KeptColumn> kept, char separator);

  // Calls add(position, column) for each.
  void ForEach(auto add) {
    for (size_t i = 0; i < columns_.size(); ++i) add(positions_[i], columns_[i]);
  }

  std::vector<TypedColumn> Finish(Checkpoint checkpoint) &&;

 private:
  const ReadOptions& options_;
  bool started_ = false;
  std::vector<TextColumn> columns_;
  std::vector<size_t> positions_;
};

}  // namespace hopwave
