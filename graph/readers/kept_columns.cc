#include "graph/readers/kept_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

std::string NameAt(Names names, size_t position) {
  return position < names.size() && !names[position].empty() ? names[position]
                                                             : std::to_string(position + 1);
}

// A batch has the columns of its graph, under their names or at the positions that named them.
std::vector<KeptColumn> FindUsualColumns(Names names, size_t width, const ReadOptions& options) {
  std::vector<KeptColumn> kept;
  for (const ColumnInfo& usual : options.usual_edge_columns) {
    const int64_t number = names.empty() ? ParseIntegerId(usual.name).value_or(0) : 0;
    const bool numbered = number >= 1 && std::cmp_less_equal(number, width);
    const auto position =
        numbered ? std::optional<size_t>(number - 1) : FindNamed(names, usual.name);
    if (position) kept.push_back({*position, usual.name});
  }
  return kept;
}

}  // namespace

std::vector<KeptColumn> ChooseKeptColumns(Names names, size_t width, const Columns& roles,
                                          const ReadOptions& options) {
  if (options.edge_columns.size() > kMaxColumns) FailTooManyColumns();
  std::vector<KeptColumn> kept = FindUsualColumns(names, width, options);
  const auto keep = [&](size_t position, const std::string& name) {
    if (position == roles.weight || position == roles.type) return;
    const auto same = std::ranges::find(kept, name, &KeptColumn::name);
    if (same != kept.end() && same->position == position) return;
    if (same != kept.end()) {
      Fail(ErrorCode::kInvalidArgument, "two columns are named {}; rename one", Quote(name));
    }
    if (kept.size() == kMaxColumns) FailTooManyColumns();
    CheckColumnName(name);
    kept.push_back({position, name});
  };
  for (const std::string& choice : options.edge_columns) {
    CheckColumnName(choice);
    const size_t position = FindChosen(choice, names, width).value();
    keep(position, ParseIntegerId(choice) ? NameAt(names, position) : choice);
  }
  for (size_t position = 0; options.all_edge_columns && position < width; ++position) {
    // A header has no name for the rows' numbers, or for what follows a last separator.
    const bool unnamed = !names.empty() && (position >= names.size() || names[position].empty());
    if (!unnamed && roles.RoleOf(position) == ColumnRole::kIgnored) {
      keep(position, NameAt(names, position));
    }
  }
  return kept;
}

void KeptValues::StartPart(std::span<const KeptColumn> kept, char separator) {
  if (!std::exchange(started_, true)) {
    for (const KeptColumn& one : kept) {
      const ColumnInfo as_text{one.name, ColumnKind::kText};
      columns_.emplace_back(one.name, options_.time_format,
                            std::ranges::count(options_.usual_edge_columns, as_text) > 0,
                            separator == ';');
    }
  }
  positions_.clear();
  for (const TextColumn& column : columns_) {
    const auto found = std::ranges::find(kept, column.name(), &KeptColumn::name);
    if (found != kept.end()) positions_.push_back(found->position);
  }
  if (positions_.size() == columns_.size() && kept.size() == columns_.size()) return;
  Fail(ErrorCode::kInvalidArgument,
       "this part has other columns than the first; give all the same, or name those to keep");
}

std::vector<TypedColumn> KeptValues::Finish(Checkpoint checkpoint) && {
  const bool used = std::ranges::any_of(columns_, &TextColumn::uses_time_format);
  // A batch's format may be for its additions alone.
  if (!options_.time_format.empty() && !used && !options_.removes) {
    Fail(
        ErrorCode::kInvalidArgument,
        "the time format {} fits all the values of no column that is kept; correct it, or keep the "
        "column of times",
        Quote(options_.time_format));
  }
  std::vector<TypedColumn> typed;
  typed.reserve(columns_.size());
  for (TextColumn& column : columns_) {
    typed.push_back(std::move(column).Finish(options_.store, checkpoint));
  }
  return typed;
}

}  // namespace hopwave
