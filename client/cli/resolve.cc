#include "client/cli/resolve.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/text.h"

namespace hopwave::cli {
namespace {

// The server's messages name the graph, so it is called after its file, as far as names allow.
std::string NameForFile(const std::filesystem::path& file) {
  constexpr size_t kLongestName = 128;
  std::string name = file.filename().string().substr(0, kLongestName);
  for (char& c : name) {
    if (!absl::ascii_isalnum(c) && c != '.' && c != '-') c = '_';
  }
  if (name.empty() || !absl::ascii_isalnum(name[0])) name.replace(0, 1, "_");
  return name;
}

// Resolves whether GRAPH is a file or a name, and refuses the options that then do nothing.
void ChooseServer(const Typed& typed, Arguments& args) {
  const char* from_environment = std::getenv("HOPWAVE_SERVER");
  if (!typed.server && from_environment != nullptr) args.server = from_environment;

  if (!args.server.empty()) {
    if (typed.private_option) {
      throw UsageError(fmt::format(
          "{} is for a private server, but this command uses the one at {}; drop the option, or "
          "pass --server ''",
          *typed.private_option, Quote(args.server)));
    }
  } else if (!typed.may_run_alone) {
    throw UsageError(fmt::format(
        "{} needs a server: start hopwave-server, and pass --server ADDR or set HOPWAVE_SERVER",
        args.command));
  } else if (typed.access_option) {
    throw UsageError(*typed.access_option +
                     " is for a server that is already running; pass --server ADDR, or drop it");
  } else if (typed.set_option) {
    throw UsageError(*typed.set_option +
                     (*typed.set_option == "--vertex-where" ? " names a column" : " names a set") +
                     " that is stored in a server; pass --server ADDR, or give the ids");
  } else if (args.graph) {
    args.files = {*args.graph};
    args.graph = NameForFile(args.files[0]);
  }
  if (typed.load_option && args.files.empty() && args.removals.empty()) {
    throw UsageError(*typed.load_option + " is for reading a file, " +
                     (args.graph ? "but with a server GRAPH is a graph that is already loaded; "
                                   "give the option to `hopwave load`"
                                 : "and none was given"));
  }
}

std::string Extension(const std::filesystem::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

void CheckOutput(const Arguments& args, std::string_view option, const std::string& output,
                 bool well_named, std::string_view format, std::string_view extension) {
  if (!well_named && output != "/dev/null") {
    throw UsageError(fmt::format("{} writes {}, so its name must end in {}, unlike {}", option,
                                 format, extension, Quote(output)));
  }
  const auto protect = [&](const std::optional<std::filesystem::path>& input, const char* what) {
    std::error_code missing;
    if (input && std::filesystem::equivalent(*input, output, missing)) {
      throw UsageError(
          fmt::format("{} would replace {} itself; choose another name", option, what));
    }
  };
  for (const std::filesystem::path& file : args.files) protect(file, "the graph file");
  protect(args.file_options.vertex_list, "the vertex list");
  protect(args.values_file, "the input");
  protect(args.index_file, "the index");
  protect(args.pairs_file.path, "the file of pairs");
  protect(args.sources_file, "the list of sources");
  protect(args.targets_file, "the list of targets");
}

std::optional<OutputFormat> FormatOf(const std::string& output) {
  using enum OutputFormat;
  const std::map<std::string, OutputFormat> formats = {
      {".csv", kCsv}, {".jsonl", kJsonLines}, {".ndjson", kJsonLines},
      {".npy", kNpy}, {".dot", kGraphviz},    {".gv", kGraphviz}};
  const auto found = formats.find(Extension(output));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

OutputFormat ResolveTable(const Arguments& args, std::string_view option,
                          const std::string& output) {
  const std::optional<OutputFormat> format = FormatOf(output);
  CheckOutput(args, option, output,
              format == OutputFormat::kCsv || format == OutputFormat::kJsonLines,
              "CSV or JSON Lines", ".csv or .jsonl");
  return format.value_or(OutputFormat::kCsv);
}

void ResolveEdgeOutput(Arguments& args) {
  args.edge_output_format = ResolveTable(args, "--edge-output", *args.edge_output);
  if (!args.output || *args.output == "/dev/null") return;
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  if (resolved(*args.output) != resolved(*args.edge_output)) return;
  throw UsageError("--output and --edge-output name the same file; choose two");
}

void ResolveBfs(const Typed& typed, Arguments& args) {
  if (args.query.sources.size() == 0 && !args.sources_file && args.query.source_sets.empty()) {
    throw UsageError("bfs needs --source ID, --sources FILE or --source-set SET");
  }
  if (args.output && args.each) {
    args.output_format = ResolveTable(args, "with --each, --output", *args.output);
  } else if (args.output) {
    const std::optional<OutputFormat> format = FormatOf(*args.output);
    CheckOutput(args, "--output", *args.output, format.has_value(),
                "CSV, JSON Lines, a NumPy array or Graphviz", ".csv, .jsonl, .npy or .dot");
    args.output_format = format.value_or(OutputFormat::kCsv);
  }
  if (args.edge_output) ResolveEdgeOutput(args);
  if (args.output) args.query.output = client::BfsOutput::kDistances;
  if (typed.parents || args.output_format == OutputFormat::kGraphviz) {
    args.query.output = client::BfsOutput::kParents;
  }
}

void CheckReachItems(const Arguments& args) {
  const auto given = [](const client::Selection& selection,
                        const std::optional<std::string>& file) {
    return selection.ids.size() > 0 || !selection.sets.empty() || file.has_value();
  };
  const bool sources = given(args.sets.sources, args.sources_file);
  const bool targets = given(args.sets.targets, args.targets_file);
  const int forms = !args.pair.empty() + args.pairs_file.path.has_value() + (sources || targets);
  if (forms == 1 && args.pair.size() != 1 && sources == targets) return;
  throw UsageError(
      "reach takes just one of: SOURCE and TARGET; --pairs FILE; or sources (--source, --sources, "
      "--source-set) and targets (--target, --targets, --target-set)");
}

// A file is read for the query alone, and so keeps just the columns that it names.
void KeepNamedColumns(Arguments& args) {
  std::vector<std::string> names = args.reach.columns;
  std::ranges::copy(args.paths.columns, std::back_inserter(names));
  names.push_back(args.command == "cheapest" ? args.cheapest.cost : args.reach.cost);
  for (const client::Filter* filter :
       {&args.query.filter, &args.reach.filter, &args.paths.filter, &args.cheapest.filter,
        &args.components.filter, &args.aggregate.filter}) {
    names.push_back(filter->ordered_by);
    for (const Condition& condition : filter->where) names.push_back(condition.column);
  }
  args.load_options.ignore_weights = std::ranges::count(names, "weight") == 0;
  std::vector<std::string>& kept = args.file_options.edge_columns;
  for (const std::string& name : names) {
    const bool has_role = name == "weight" || name == "type";
    if (!name.empty() && !has_role && std::ranges::count(kept, name) == 0) kept.push_back(name);
  }
}

// FEATURES is told from a name by its spelling, so that what lies in a folder cannot change it.
void ResolveAggregate(Arguments& args) {
  const client::Aggregation& aggregation = args.aggregate.aggregation;
  KeepNamedColumns(args);
  args.load_options.ignore_weights &= aggregation.ignore_weights;
  const std::string extension = Extension(aggregation.features);
  if (args.server.empty() || aggregation.features.find('/') != std::string::npos ||
      extension == ".npy" || extension == ".npz") {
    args.values_file = aggregation.features;
  }
}

void ResolveExplore(Arguments& args) {
  if (args.server.empty() && !args.graph) {
    throw UsageError("explore needs a graph file, or a running server: pass --server ADDR");
  }
  if (!args.listen.IsLoopback() && !args.insecure) {
    throw UsageError(
        "beyond loopback, the token and the answers would travel in the clear; use an SSH tunnel, "
        "or pass --insecure where something else keeps others out");
  }
  if (args.files.empty()) return;
  args.graph = args.graph->substr(0, args.graph->find('.'));
  args.file_options.all_edge_columns |= args.file_options.edge_columns.empty();
}

void CheckGenerateOutput(const Arguments& args) {
  const std::string extension = Extension(*args.output);
  for (const char* other_format : {".gz", ".mtx", ".csv", ".npy", ".npz"}) {
    if (extension == other_format) {
      throw UsageError(fmt::format(
          "generate writes a plain edge list, not {}; end the name in .txt or .el", extension));
    }
  }
}

}  // namespace

void Resolve(const Typed& typed, Arguments& args) {
  if (args.command == "generate") return CheckGenerateOutput(args);
  if (args.command == "change-edges" && args.files.empty() && args.removals.empty() &&
      args.remove_where.empty()) {
    throw UsageError("change-edges needs --add FILE, --remove FILE or --remove-where CONDITION");
  }
  ChooseServer(typed, args);
  const bool answers = args.command == "reach" || args.command == "components" ||
                       args.command == "paths" || args.command == "cheapest";
  if (args.command == "bfs" || answers) KeepNamedColumns(args);
  args.reach.paths = args.reach.lists_paths();
  const client::Selection& starts = args.cheapest.sources;
  if (args.command == "cheapest" && starts.ids.size() == 0 && starts.sets.empty()) {
    throw UsageError("cheapest needs --source ID or --source-set SET");
  }
  if (args.command == "explore") ResolveExplore(args);
  if (args.command == "bfs") ResolveBfs(typed, args);
  if (args.command == "reach") CheckReachItems(args);
  if (args.output && (answers || args.command == "get-set")) {
    args.output_format = ResolveTable(args, "--output", *args.output);
  }
  if (args.command == "aggregate") ResolveAggregate(args);
  if (args.command == "aggregate" || args.command == "scatter-add") {
    CheckOutput(args, "--output", *args.output, Extension(*args.output) == ".npy", "a NumPy array",
                ".npy");
  }
}

}  // namespace hopwave::cli
