#include "client/cli/query_options.h"

#include "client/cli/options.h"
#include "graph/columns/value_text.h"

namespace hopwave::cli {
namespace {

// To a query, an empty text would say that the option was not given.
CLI::Option* AddFilled(CLI::App& app, const std::string& name, const char* type, const char* help,
                       std::string& place) {
  return AddText(app, name, type, help, [name, &place](const std::string& text) {
    if (text.empty()) throw UsageError(name + " is empty; give it a value, or drop it");
    place = text;
  });
}

}  // namespace

CLI::Option* AddConditions(CLI::App& app, const char* name, const char* help,
                           std::vector<Condition>& place) {
  return AddEach(app, name, "CONDITION", help,
                 [&place](const std::string& text) { place.push_back(ParseCondition(text)); });
}

void AddEdgeFilterOptions(CLI::App& app, client::Filter& filter) {
  const auto group = OpenGroup(app, kFilterGroup);
  AddRepeated(app, "--edge-type", "TYPE", "Follow only edges of these types", filter.edge_types);
  AddConditions(app, "--where", "Follow only edges that meet it, as 'amount>=1000'", filter.where);
  AddRepeated(app, "--avoid", "ID", "Never enter these vertices", filter.avoid.strings);
  AddRepeated(app, "--avoid-set", "SET", "Nor those of these stored sets", filter.avoid_sets);
  AddConditions(app, "--vertex-where", "Nor those that fail it, on a stored vertex column",
                filter.vertex_where);
}

void AddFilterOptions(CLI::App& app, client::Filter& filter) {
  AddEdgeFilterOptions(app, filter);
  AddNumber<uint64_t>(app, "--max-degree", "Do not pass through a vertex with more edges",
                      filter.max_degree)
      ->group(kFilterGroup);
}

void AddWalkOptions(CLI::App& app, client::Filter& filter) {
  const auto group = OpenGroup(app, kFilterGroup);
  CLI::Option* const ordered = AddFilled(app, "--ordered-by", "COLUMN",
                                         "Have its values rise along a path", filter.ordered_by);
  app.add_flag_callback(
         "--allow-equal", [&filter] { filter.strict = false; }, "Or stay the same")
      ->needs(ordered);
  AddFilled(app, "--pattern", "PATTERN", "Have the edges' types match it, as 'member*/owner'",
            filter.pattern)
      ->excludes(ordered);
}

void AddDirectionOptions(CLI::App& app, client::Direction& direction,
                         std::optional<uint64_t>& max_edges) {
  using enum client::Direction;
  const auto group = OpenGroup(app, kFilterGroup);
  AddChoice(app, "--direction", "Which way to follow edges (default: out)", direction,
            {{"out", kOut}, {"in", kIn}, {"both", kBoth}});
  AddNumber<uint64_t>(app, "--max-edges", "Stop, truncated, rather than expand more edges",
                      max_edges);
}

void AddColumnOption(CLI::App& app, std::vector<std::string>& columns) {
  const auto add = [&columns](const std::string& name) {
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  };
  AddEach(app, "--column", "NAME", "Give this column's value for each edge of a path", add);
}

void AddCostOption(CLI::App& app, const char* help, std::string& cost) {
  AddFilled(app, "--cost", "COLUMN", help, cost);
}

void AddPairsOptions(CLI::App& app, PairsFile& file) {
  CLI::Option* pairs =
      AddValue(app, "--pairs", "FILE", "Ask about a source and a target on each row", file.path);
  const auto add_column = [&](const char* name, std::string& column) {
    app.add_option(name, column, "A name in that file's header, or a position from 1")
        ->type_name("COLUMN")
        ->needs(pairs);
  };
  add_column("--pairs-source-column", file.source_column);
  add_column("--pairs-target-column", file.target_column);
  const auto add_flag = [&](const char* name, const char* help, bool header) {
    return app.add_flag_callback(
                  name, [&file, header] { file.header = header; }, help)
        ->needs(pairs);
  };
  CLI::Option* header = add_flag("--pairs-header", "Its first row holds column names", true);
  add_flag("--pairs-no-header", "Its first row is a pair", false)->excludes(header);
}

}  // namespace hopwave::cli
