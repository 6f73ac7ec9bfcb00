#include "graph/readers/column_rules.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/ids.h"
#include "graph/readers/kept_columns.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using Ends = std::optional<std::pair<size_t, size_t>>;

struct Header {
  [[noreturn]] void Refuse(std::string_view fault) const {
    constexpr size_t kMostListed = 16;
    std::string list;
    for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
      list += (i > 0 ? ", " : "") + Quote(std::string_view(names[i]).substr(0, 40));
    }
    Fail(ErrorCode::kInvalidArgument,
         "{}; choose the ends with --source-column and --target-column, from {}{}", fault, list,
         names.size() > kMostListed ? " and more" : "");
  }

  // pandas and spreadsheets put the rows' numbers first, under one of these names.
  size_t first_named() const {
    const auto numbers_rows = [](const std::string& name) {
      return name.empty() || name == "#" || name.starts_with("Unnamed: 0");
    };
    const size_t count = std::ranges::find_if_not(names, numbers_rows) - names.begin();
    return count + 2 <= names.size() ? count : 0;
  }

  Names names;
  size_t width;
  const ReadOptions& options;
  std::vector<size_t> claimed;  // As weights, types or directions, kept or not.
};

// The rules for the ends, in order. The first that gives a pair decides.
constexpr Ends (*kEndRules[])(const Header&) = {
    // A batch has the columns that its graph was loaded from.
    [](const Header& header) -> Ends {
      const auto source = FindNamed(header.names, header.options.usual_columns.source);
      const auto target = FindNamed(header.names, header.options.usual_columns.target);
      if (!source || !target) return std::nullopt;
      if (FindEnds(header.names) == std::pair(*target, *source)) {
        header.Refuse("the graph was loaded with these ends the other way round");
      }
      return std::pair(*source, *target);
    },

    // The names hold a well-known pair.
    [](const Header& header) -> Ends {
      const Ends ends = FindEnds(header.names);
      if (!ends || header.options.columns.has_ends()) return ends;
      if (HasRivalEnds(header.names)) header.Refuse("more than one pair of names may be the ends");
      for (const size_t end : {ends->first, ends->second}) {
        if (std::ranges::count(header.names, header.names[end]) == 1) continue;
        header.Refuse(fmt::format("two columns are named {}", Quote(header.names[end])));
      }
      if (IdSpaceOf(header.names[ends->first]) != IdSpaceOf(header.names[ends->second])) {
        header.Refuse("the ends have different id spaces, in which one id may name two vertices");
      }
      return ends;
    },

    // There are no names, or only numbers.
    [](const Header& header) -> Ends {
      const size_t first = header.first_named();
      if (!std::ranges::all_of(header.names.subspan(first), IsNumber)) return std::nullopt;
      const auto [source, target] = header.options.usual_columns.end_positions;
      if (source > target || (target > 1 && header.width - first > 2)) {
        Fail(ErrorCode::kInvalidArgument,
             "the graph's ends were loaded from columns {} and {}, and these rows have no names; "
             "add the header, or choose the ends with --source-column and --target-column",
             source + 1, target + 1);
      }
      return std::pair(first, first + 1);
    },

    // Only the first two columns are left for them, and no name contradicts their order.
    [](const Header& header) -> Ends {
      const size_t first = header.first_named();
      for (size_t i = first; i < header.names.size(); ++i) {
        const bool is_other = std::ranges::count(header.claimed, i) > 0;
        if (i < first + 2 ? is_other : !is_other && !header.names[i].empty()) return std::nullopt;
      }
      const auto left = EndSuggestedBy(header.names[first]);
      const auto right = EndSuggestedBy(header.names[first + 1]);
      if (left == End::kTarget && right == End::kSource) return std::pair(first + 1, first);
      if (left != right && (left == End::kTarget || right == End::kSource)) return std::nullopt;
      return std::pair(first, first + 1);
    },
};

// A removal with no type takes the parallel edges of every type.
void RefuseUnreadTypes(const Columns& columns, const Header& header) {
  for (size_t i = header.first_named(); i < header.width; ++i) {
    if (columns.RoleOf(i) != ColumnRole::kIgnored || std::ranges::count(header.claimed, i) > 0)
      continue;
    Fail(ErrorCode::kInvalidArgument,
         "the graph's edges have types, and column {} of the removals is not read; choose their "
         "types with --type-column, or pass --ignore-types to remove every edge between their ends",
         i + 1);
  }
}

// One of them may be meant to tell parallel edges apart, and without it they would all go.
void RefuseUnreadColumns(const Columns& columns, const Header& header) {
  for (size_t column = 0; column < header.width; ++column) {
    if (columns.RoleOf(column) != ColumnRole::kIgnored ||
        std::ranges::count(header.claimed, column) > 0)
      continue;
    Fail(ErrorCode::kInvalidArgument,
         "column {} of the edges to remove is none of the graph's, so it would not narrow the "
         "removal; give it the name of the graph's column in a header, or leave it out",
         column + 1);
  }
}

}  // namespace

std::optional<size_t> FindChosen(const std::string& choice, Names names, size_t width) {
  if (choice.empty()) return std::nullopt;
  if (const auto position = ParseIntegerId(choice)) {
    if (*position >= 1 && std::cmp_less_equal(*position, width)) return *position - 1;
    Fail(ErrorCode::kInvalidArgument, "there is no column {}: they count from 1 to {}", *position,
         width);
  }
  const auto found = FindNamed(names, choice);
  if (found && std::ranges::count(names, names[*found]) == 1) return found;
  Fail(ErrorCode::kInvalidArgument, "{} {}; give its {}position from 1",
       found ? "the header has more than one column" : "no header names a column", Quote(choice),
       found ? "" : "name as written there, or its ");
}

ColumnRole Columns::RoleOf(size_t column) const {
  if (column == source) return ColumnRole::kSource;
  if (column == target) return ColumnRole::kTarget;
  if (column == weight) return ColumnRole::kWeight;
  if (column == type) return ColumnRole::kType;
  if (column == direction) return ColumnRole::kDirection;
  const bool is_kept = std::ranges::count(kept, column, &KeptColumn::position) > 0;
  return is_kept ? ColumnRole::kColumn : ColumnRole::kIgnored;
}

ColumnNames Columns::Named(std::span<const ColumnReport> report) const {
  const auto name = [&](std::optional<size_t> column) {
    return column && *column < report.size() ? report[*column].name : "";
  };
  return {name(source),
          name(target),
          name(weight),
          name(type),
          {static_cast<uint32_t>(source), static_cast<uint32_t>(target)}};
}

Columns ChooseColumns(Names names, Names first_row, const ReadOptions& options) {
  const size_t width = std::max(names.size(), first_row.size());
  const auto chosen = [&](const std::string& choice) { return FindChosen(choice, names, width); };
  const auto source = chosen(options.columns.source);
  const auto target = chosen(options.columns.target);
  Columns columns{.type = chosen(options.columns.type), .weight = chosen(options.columns.weight)};
  const Columns asked = columns;

  std::vector<std::string> others(names.begin(), names.end());
  if (const auto gephi = FindKnown(names, {"type"});
      gephi && gephi != columns.type && *gephi < first_row.size() &&
      IsUndirected(first_row[*gephi]) && names[*gephi] != options.usual_columns.type) {
    others[*(columns.direction = gephi)].clear();
  }
  const auto known_type = FindKnown(others, {"~label", ":label", "type", "edgetype", "relation"});
  const auto known_weight = FindKnown(others, {"weight"});
  if (!columns.type) columns.type = FindNamed(others, options.usual_columns.type);
  if (!columns.weight) columns.weight = FindNamed(others, options.usual_columns.weight);
  if (!columns.type) columns.type = known_type;
  if (!columns.weight) columns.weight = known_weight;
  Header header{names, width, options};
  for (const auto column :
       {columns.type, columns.weight, columns.direction, known_type, known_weight}) {
    if (column) header.claimed.push_back(*column);
  }

  Ends ends = source && target ? Ends({*source, *target}) : std::nullopt;
  for (const auto rule : kEndRules) ends = ends ? ends : rule(header);
  if (!ends) header.Refuse("the names do not say which columns hold the sources and the targets");
  columns.source = source.value_or(ends->first);
  columns.target = target.value_or(ends->second);
  if (columns.source == columns.target) {
    Fail(ErrorCode::kInvalidArgument,
         "column {} would be both the source and the target; choose two different ones",
         columns.source + 1);
  }

  const auto settle = [&](std::optional<size_t>& column, bool by_user, bool ignored,
                          const char* role) {
    const bool is_end = column == columns.source || column == columns.target;
    if (is_end && by_user) {
      Fail(ErrorCode::kInvalidArgument,
           "column {} would be both an end and the {}; choose the ends with --source-column and "
           "--target-column",
           *column + 1, role);
    }
    if (is_end || ignored) column.reset();
  };
  settle(columns.type, asked.type.has_value(), options.ignore_types, "type");
  settle(columns.weight, asked.weight.has_value(), options.ignore_weights, "weight");
  settle(columns.direction, /*by_user=*/false, /*ignored=*/false, "direction");
  columns.kept = ChooseKeptColumns(names, width, columns, options);
  if (options.removes_typed_edges && !options.ignore_types && !columns.type) {
    RefuseUnreadTypes(columns, header);
  }
  if (options.removes && columns.kept.size() < options.usual_edge_columns.size()) {
    RefuseUnreadColumns(columns, header);
  }
  return columns;
}

std::optional<bool> IsUndirected(std::string_view direction) {
  const std::string text(direction);
  if (absl::EqualsIgnoreCase(text, "directed")) return false;
  return absl::EqualsIgnoreCase(text, "undirected") ? std::optional(true) : std::nullopt;
}

}  // namespace hopwave
