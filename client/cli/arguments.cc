#include "client/cli/arguments.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.h"
#include "client/cli/access_options.h"
#include "client/cli/load_options.h"
#include "client/cli/options.h"
#include "client/cli/query_options.h"
#include "client/cli/resolve.h"
#include "client/cli/shared_options.h"
#include "client/cli/traversal_options.h"

namespace hopwave::cli {
namespace {

CLI::Option* AddFiles(CLI::App& app, const char* name, const char* help, client::Paths& place) {
  const auto store = [&place](const std::vector<std::string>& paths) {
    place.assign(paths.begin(), paths.end());
  };
  return app.add_option_function<std::vector<std::string>>(name, store, help)->type_name("");
}

void AddLoadedName(CLI::App& app, Arguments& args) {
  AddValue(app, "NAME", "", "A loaded graph's name", args.graph)->required();
}

void AddSetName(CLI::App& app, Arguments& args) {
  AddLoadedName(app, args);
  app.add_option("SET", args.set_name, "The set's name")->type_name("")->required();
  AddCommonOptions(app, args);
}

void AddPutSet(CLI::App& app, Arguments& args) {
  AddSetName(app, args);
  AddValue(app, "FILE", "", "Its vertices, one on each row", args.sources_file)->required();
}

void AddGetSet(CLI::App& app, Arguments& args) {
  AddSetName(app, args);
  AddValue(app, "--output", "FILE", "Write its vertices: .csv or .jsonl", args.output);
}

void AddScatterAdd(CLI::App& app, Arguments& args) {
  AddValue(app, "SRC", "", "A .npy file of shape [E, D]", args.values_file)->required();
  AddValue(app, "INDEX", "", "A .npy file of E integers: the row to add each to", args.index_file)
      ->required();
  AddNumber<int64_t>(app, "--dim-size", "The result's rows (default: the greatest index plus one)",
                     args.dim_size);
  AddValue(app, "--output", "OUT.npy", "Where to write the result", args.output)->required();
  AddCommonOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddAggregate(CLI::App& app, Arguments& args) {
  using enum client::Reduce;
  client::AggregateQuery& query = args.aggregate;
  client::Aggregation& aggregation = query.aggregation;
  AddFileOrName(app, args)->required();
  app.add_option("FEATURES", aggregation.features,
                 "A .npy file with a row for each vertex or, with a server, a stored matrix's name")
      ->type_name("")
      ->required();
  AddChoice(app, "--reduce", "How to combine the neighbours' rows (default: sum)",
            aggregation.reduce, {{"sum", kSum}, {"mean", kMean}, {"min", kMin}, {"max", kMax}});
  AddChoice(app, "--norm", "Add loops, and scale each edge by its ends' degrees", aggregation.norm,
            {{"gcn", client::Norm::kGcn}});
  AddNumber<uint32_t>(app, "--hops", "How many times to do it (default: 1)", aggregation.hops, 1);
  AddEach(app, "--vertex", "ID", "Whose row to write; repeat it for several (default: all)",
          [&query](const std::string& id) {
            if (!query.vertices) query.vertices.emplace();
            query.vertices->strings.push_back(id);
          });
  app.add_flag("--ignore-weights", aggregation.ignore_weights, "Take every edge's weight as 1");
  AddEdgeFilterOptions(app, query.filter);
  AddValue(app, "--output", "OUT.npy", "Where to write the result", args.output)->required();
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddLoad(CLI::App& app, Arguments& args) {
  AddValue(app, "NAME", "",
           "What to call the graph; one of that name is replaced, and its features and sets kept",
           args.graph)
      ->required();
  AddFiles(app, "FILE", "A graph file, plain or gzipped, or its parts", args.files)->required();
  app.add_flag("--stage", args.load_options.stage,
               "Keep the older version serving until `hopwave activate`");
  app.add_flag("--fresh", args.load_options.fresh,
               "Drop the features and sets of the older version");
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddWeightsOption(app, args);
  AddOnServerOption(app, args);
}

void AddChangeEdges(CLI::App& app, Arguments& args) {
  AddLoadedName(app, args);
  AddFiles(app, "--add", "Edges to add", args.files)->type_name("FILE");
  AddFiles(app, "--remove", "Edges to remove first", args.removals)->type_name("FILE");
  AddConditions(app, "--remove-where", "Also those that meet all of these, as 'time<2024-05-01'",
                args.remove_where);
  AddCommonOptions(app, args);
  AddLayoutOptions(app, args);
  AddWeightsOption(app, args);
  AddOnServerOption(app, args);
}

void AddEstimate(CLI::App& app, Arguments& args) {
  client::GraphSize& size = args.size;
  AddNumber<uint64_t>(app, "VERTICES", "How many vertices", size.vertices)->required();
  AddNumber<uint64_t>(app, "EDGES", "How many edges the input lists", size.edges)->required();
  app.add_flag("--undirected", size.undirected, "Each edge gets its reverse");
  app.add_flag("--weighted", size.weighted, "The edges have weights");
  app.add_flag("--typed", size.typed, "The edges have types");
  AddNumber<uint64_t>(app, "--edge-columns", "How many columns they have", size.edge_columns);
  AddNumber<uint64_t>(app, "--id-bytes", "The mean length of string ids", size.id_bytes);
  AddNumber<uint64_t>(app, "--feature-bytes", "The size of one vertex's features",
                      size.feature_bytes);
  AddCommonOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddInfo(CLI::App& app, Arguments& args) {
  AddFileOrName(app, args);
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddWeightsOption(app, args);
  AddDeviceOptions(app, args);
  AddSearchServerOptions(app, args);
}

void AddExplore(CLI::App& app, Arguments& args) {
  AddFileOrName(app, args);
  AddText(app, "--listen", "ADDR", "HOST:PORT (default: a free port of 127.0.0.1)",
          [&args](const std::string& text) { args.listen = explorer::Address::Parse(text); });
  app.add_flag("--insecure", args.insecure, "Allow an address beyond loopback, with no TLS");
  AddServerOptions(app, args);
  AddLoadOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddRemoveVertices(CLI::App& app, Arguments& args) {
  AddLoadedName(app, args);
  AddValue(app, "FILE", "", "The vertices, one on each row", args.sources_file)->required();
  AddCommonOptions(app, args);
}

void AddName(CLI::App& app, Arguments& args) {
  AddLoadedName(app, args);
  AddCommonOptions(app, args);
}

void AddActivate(CLI::App& app, Arguments& args) {
  AddName(app, args);
  app.add_flag("--force", args.force, "Lose any batch of edges that came since it was staged");
}

void AddGenerate(CLI::App& app, Arguments& args) {
  app.add_option("SPEC", args.generator, "kronecker:SCALE, uniform:SCALE or road:SIDE")
      ->type_name("")
      ->required();
  AddValue(app, "--output", "FILE", "Where to write the edge list", args.output)->required();
  AddNumber<uint64_t>(app, "--seed", "The same seed gives the same file (default: 1)", args.seed);
}

Typed WhatWasTyped(const CLI::App& app) {
  Typed typed{.may_run_alone = app.get_option_no_throw("--devices") != nullptr};
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0) continue;
    const std::string name = option->get_name();
    if (name == "--server") typed.server = true;
    if (name == "--parents") typed.parents = true;
    if (name.ends_with("-set") || name == "--vertex-where") typed.set_option = name;
    if (option->get_group() == kLoadGroup) typed.load_option = name;
    if (option->get_group() == kPrivateGroup) typed.private_option = name;
    if (option->get_group() == kAccessGroup) typed.access_option = name;
  }
  return typed;
}

// CLI11 repeats arguments as they were typed.
std::string Printable(const std::string& message) {
  return std::ranges::all_of(message, absl::ascii_isprint) ? message : Quote(message);
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, const char* const* argv) {
  Arguments args;
  CLI::App app("Searches graphs and aggregates features, on GPUs and CPUs.", "hopwave");
  app.set_version_flag("--version", "hopwave " HOPWAVE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.footer(
      "With no server, GRAPH is a file, and the command runs a private server for it:\n"
      "  hopwave bfs edges.txt --source 30");
  const auto add = [&](const char* name, const char* help, auto add_options) {
    add_options(*app.add_subcommand(name, help)->footer(""), args);
  };
  add("bfs", "Search breadth first", AddBfs);
  add("reach", "Say whether vertices reach others, and how", AddReach);
  add("paths", "List the paths between two vertices, or the cycles through one", AddAllPaths);
  add("cheapest", "List vertices by the least cost of reaching them", AddCheapest);
  add("components", "Find which vertices are connected", AddComponents);
  add("explore", "Serve a page to look at graphs, and a JSON API", AddExplore);
  add("scatter-add", "Add up a matrix's rows by index", AddScatterAdd);
  add("aggregate", "Reduce features over in-neighbours", AddAggregate);
  add("load", "Load files into a server", AddLoad);
  add("estimate", "Say how much memory a load would take", AddEstimate);
  add("activate", "Serve a staged version", AddActivate);
  add("discard", "Remove a staged version", AddName);
  add("change-edges", "Add and remove edges", AddChangeEdges);
  add("remove-vertices", "Remove vertices, with their edges and values", AddRemoveVertices);
  add("compact", "Fold a graph's pending changes in", AddName);
  add("build-index", "Build a graph's reachability index now", AddName);
  add("put-set", "Store a set of vertices with a graph", AddPutSet);
  add("get-set", "List a stored set", AddGetSet);
  add("drop-set", "Remove a stored set", AddSetName);
  add("list", "List a server's graphs", AddCommonOptions);
  add("info", "Describe a graph, or the server and its devices", AddInfo);
  add("unload", "Remove a graph from a server", AddName);
  add("generate", "Write a synthetic graph", AddGenerate);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const Error& error) {
    throw UsageError(error.what());
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw UsageError(fmt::format("{}; see `hopwave {}--help`", Printable(error.what()),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("a command is required\n\n" +
                     std::string(absl::StripTrailingAsciiWhitespace(app.help())));
  }

  args.command = app.get_subcommands()[0]->get_name();
  Resolve(WhatWasTyped(*app.get_subcommands()[0]), args);
  return args;
}

}  // namespace hopwave::cli
