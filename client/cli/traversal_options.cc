#include "client/cli/traversal_options.h"

#include "client/cli/load_options.h"
#include "client/cli/query_options.h"
#include "client/cli/shared_options.h"

namespace hopwave::cli {
namespace {

std::chrono::milliseconds ParseTimeout(const std::string& text) {
  const double seconds = ParseDecimal<double>(text).value_or(0);
  if (!(seconds > 0 && seconds <= 1e9)) {
    throw UsageError("--timeout takes a positive number of seconds, as 2.5, not " + Quote(text));
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

void AddMaxResults(CLI::App& app, const char* help, auto& query) {
  AddNumber<uint64_t>(app, "--max-results", help, query.max_results, 1)->group(kFilterGroup);
}

// What every traversal takes.
void AddTraversalOptions(CLI::App& app, client::Filter& filter, Arguments& args) {
  AddFilterOptions(app, filter);
  AddText(app, "--timeout", "SECONDS", "Fail if the query takes longer",
          [&args](const std::string& text) { args.timeout = ParseTimeout(text); });
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddDeviceOptions(app, args);
}

// What bfs, reach and paths share.
template <typename Query>
void AddSearchOptions(CLI::App& app, Query& query, Arguments& args) {
  AddDirectionOptions(app, query.direction, query.max_edges);
  AddNumber<uint32_t>(app, "--max-depth", "Reach no farther than this", query.max_depth)
      ->group(kFilterGroup);
  AddWalkOptions(app, query.filter);
  AddTraversalOptions(app, query.filter, args);
  AddSearchServerOptions(app, args);
}

}  // namespace

void AddBfs(CLI::App& app, Arguments& args) {
  using client::Subgraph;
  client::BfsQuery& query = args.query;
  AddFileOrName(app, args)->required();
  AddRepeated(app, "--source", "ID", "Where to start; repeat it for several",
              query.sources.strings);
  AddValue(app, "--sources", "FILE", "Start from these too, one on each row", args.sources_file);
  CLI::Option* set =
      AddRepeated(app, "--source-set", "SET", "And from those of a stored set", query.source_sets);
  app.add_flag("--each", args.each, "Run a separate search from each source")->excludes(set);
  AddValue(app, "--target", "ID", "Stop with the level that holds this vertex", query.target);
  AddValue(app, "--output", "FILE", "Write the reached vertices: .csv, .jsonl, .npy or .dot",
           args.output);
  app.add_flag("--parents")->description("Find each vertex's parent too");
  CLI::Option* subgraph = AddChoice(
      app, "--subgraph", "Find the edges that were followed, or all among the reached",
      query.subgraph, {{"traversed", Subgraph::kTraversed}, {"induced", Subgraph::kInduced}});
  AddValue(app, "--edge-output", "FILE", "Write those edges: .csv or .jsonl", args.edge_output)
      ->needs(subgraph);
  AddSearchOptions(app, query, args);
  AddMaxResults(app, "Keep this many vertices, nearest first, and edges", query);
}

void AddReach(CLI::App& app, Arguments& args) {
  AddFileOrName(app, args)->required();
  const auto add_end = [&args](const std::string& id) { args.pair.push_back(id); };
  AddText(app, "SOURCE", "", "Where a path starts", add_end);
  AddText(app, "TARGET", "", "Where it ends", add_end);
  AddPairsOptions(app, args.pairs_file);
  client::SetPair& sets = args.sets;
  AddRepeated(app, "--source", "ID", "Or ask for the shortest way from any of these",
              sets.sources.ids.strings);
  AddValue(app, "--sources", "FILE", "Or of these, one on each row", args.sources_file);
  AddRepeated(app, "--source-set", "SET", "Or of a stored set", sets.sources.sets);
  AddRepeated(app, "--target", "ID", "To any of these", sets.targets.ids.strings);
  AddValue(app, "--targets", "FILE", "Or of these, one on each row", args.targets_file);
  AddRepeated(app, "--target-set", "SET", "Or of a stored set", sets.targets.sets);
  app.add_flag("--path", args.reach.paths, "Give a shortest path, with its edges' types");
  app.add_flag_callback(
      "--no-hops", [&args] { args.reach.hops = false; }, "Say only yes or no, which is faster");
  AddCostOption(app, "Find the path whose sum of this column is least", args.reach.cost);
  AddColumnOption(app, args.reach.columns);
  AddValue(app, "--output", "FILE", "Write the answers: .csv or .jsonl", args.output);
  AddSearchOptions(app, args.reach, args);
}

void AddAllPaths(CLI::App& app, Arguments& args) {
  client::PathsQuery& query = args.paths;
  AddFileOrName(app, args)->required();
  AddValue(app, "SOURCE", "", "Where the paths start", query.source)->required();
  AddValue(app, "TARGET", "", "Where they end; SOURCE again gives its cycles", query.target)
      ->required();
  AddColumnOption(app, query.columns);
  AddValue(app, "--output", "FILE", "Write a row for each edge of each path: .csv or .jsonl",
           args.output);
  AddSearchOptions(app, query, args);
  app.get_option("--max-depth")->required();
  AddMaxResults(app, "Keep this many, shortest first (default: 10000)", query);
}

void AddCheapest(CLI::App& app, Arguments& args) {
  client::CheapestQuery& query = args.cheapest;
  AddFileOrName(app, args)->required();
  AddRepeated(app, "--source", "ID", "Where to start; repeat it for several",
              query.sources.ids.strings);
  AddRepeated(app, "--source-set", "SET", "And from those of a stored set", query.sources.sets);
  AddCostOption(app, "The column to add up (default: weight)", query.cost);
  app.add_flag("--parents", query.parents, "Find each vertex's parent too");
  AddValue(app, "--output", "FILE", "Write the reached vertices: .csv or .jsonl", args.output);
  AddDirectionOptions(app, query.direction, query.max_edges);
  AddText(app, "--max-cost", "COST", "Reach nothing that costs more",
          [&query](const std::string& text) {
            query.max_cost = ParseDecimal<double>(text);
            if (query.max_cost >= 0) return;
            throw UsageError("--max-cost takes a number from 0 up, not " + Quote(text));
          })
      ->group(kFilterGroup);
  AddMaxResults(app, "Keep this many vertices, cheapest first", query);
  AddTraversalOptions(app, query.filter, args);
  AddSearchServerOptions(app, args);
}

void AddComponents(CLI::App& app, Arguments& args) {
  AddFileOrName(app, args)->required();
  AddValue(app, "--output", "FILE", "Write each vertex's component: .csv or .jsonl", args.output);
  app.add_flag("--strong", args.components.strong, "Find which vertices reach each other");
  AddTraversalOptions(app, args.components.filter, args);
}

}  // namespace hopwave::cli
