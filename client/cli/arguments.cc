#include "client/cli/arguments.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <limits>

#include "base/text.h"

namespace hopwave::cli {
namespace {

constexpr const char* kLoadGroup = "Reading a file";
constexpr const char* kPrivateGroup = "The private server, when there is no --server";

// CLI11's own conversion would read 010 as 8, and let some negative numbers wrap around.
template <typename T>
bool ParseNumber(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& type,
                     const std::string& help,
                     const std::function<void(const std::string&)>& store) {
  return app.add_option_function<std::string>(name, store, help)->type_name(type);
}

template <typename T, typename Place>
CLI::Option* AddNumber(CLI::App& app, const std::string& name, const std::string& help,
                       Place& place, T least = 0) {
  return AddText(app, name, "N", help, [name, least, &place](const std::string& text) {
    T value = 0;
    if (!ParseNumber(text, value) || value < least) {
      throw UsageError(fmt::format("{} takes a whole number from {} to {}, not {}", name, least,
                                   std::numeric_limits<T>::max(), Quote(text)));
    }
    place = value;
  });
}

template <typename T>
CLI::Option* AddChoice(CLI::App& app, const std::string& name, const std::string& help, T& place,
                       const std::vector<std::pair<std::string, T>>& choices) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  return AddText(app, name, words, help, [name, words, choices, &place](const std::string& text) {
    const auto choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (choice == choices.end()) {
      throw UsageError(fmt::format("{} takes {}, not {}", name, words, Quote(text)));
    }
    place = choice->second;
  });
}

std::chrono::milliseconds ParseTimeout(const std::string& text) {
  double seconds = 0;
  if (!ParseNumber(text, seconds) || !(seconds > 0 && seconds <= 1e9)) {
    throw UsageError("--timeout takes a positive number of seconds, as 2.5, not " + Quote(text));
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

void AddCommonOptions(CLI::App& app, Arguments& args) {
  app.add_option("--server", args.server, "HOST:PORT or unix:PATH (default: $HOPWAVE_SERVER)")
      ->type_name("ADDR");
  app.add_flag("--json", args.json, "Print one JSON object");
}

void AddLoadOptions(CLI::App& app, Arguments& args) {
  using client::FileFormat;
  AddChoice(app, "--format", "Default: from the name and first lines", args.file_options.format,
            {{"edgelist", FileFormat::kEdgeList},
             {"csv", FileFormat::kEdgeList},
             {"mtx", FileFormat::kMatrixMarket},
             {"metis", FileFormat::kMetis},
             {"dimacs", FileFormat::kDimacs}})
      ->group(kLoadGroup);
  const auto add_column = [&](const char* name, std::string& column) {
    app.add_option(name, column, "A name in an edge list's header, or a position from 1")
        ->type_name("COLUMN")
        ->group(kLoadGroup);
  };
  add_column("--source-column", args.file_options.source_column);
  add_column("--target-column", args.file_options.target_column);
  add_column("--weight-column", args.file_options.weight_column);
  const auto add_flag = [&](const char* name, const char* help, const std::function<void()>& set) {
    return app.add_flag_callback(name, set, help)->group(kLoadGroup);
  };
  add_flag("--undirected", "Add each edge's reverse, and drop repeats",
           [&args] { args.load_options.undirected = true; });
  add_flag("--deduplicate", "Drop repeated edges",
           [&args] { args.load_options.deduplicate = true; });
  CLI::Option* header = add_flag("--header", "An edge list's first row holds column names",
                                 [&args] { args.file_options.has_header = true; });
  add_flag("--no-header", "Its first row is an edge", [&args] {
    args.file_options.has_header = false;
  })->excludes(header);
}

void AddWeightsOption(CLI::App& app, Arguments& args) {
  app.add_flag("--ignore-weights", args.load_options.ignore_weights,
               "Keep no edge weights, which saves memory")
      ->group(kLoadGroup);
}

void AddServerFlag(CLI::App& app, const std::string& name, const char* type, const char* help,
                   Arguments& args) {
  AddText(app, name, type, help, [name, &args](const std::string& value) {
    args.server_flags.insert(args.server_flags.end(), {name, value});
  })->group(kPrivateGroup);
}

void AddDeviceOptions(CLI::App& app, Arguments& args) {
  AddServerFlag(app, "--devices", "SPEC", "auto (default), cpu, cpu:N, cuda or cuda:0,1", args);
  AddServerFlag(app, "--threads", "N", "CPU threads (default: every core)", args);
}

void AddPrivateServerOptions(CLI::App& app, Arguments& args) {
  AddDeviceOptions(app, args);
  AddServerFlag(app, "--merge", "auto|allreduce", "How ranks merge their frontiers", args);
}

CLI::Option* AddPath(CLI::App& app, const char* name, const char* type, const char* help,
                     std::optional<std::string>& place) {
  return AddText(app, name, type, help, [&place](const std::string& path) { place = path; });
}

CLI::Option* AddGraph(CLI::App& app, const char* name, const char* help, Arguments& args) {
  return AddText(app, name, "", help, [&args](const std::string& text) { args.graph = text; });
}

void AddBfs(CLI::App& app, Arguments& args) {
  using client::Direction;
  client::BfsQuery& query = args.query;
  AddGraph(app, "GRAPH", "A file or, with a server, a loaded graph's name", args)->required();
  app.add_option("--source", "Where to start; repeat it for several")
      ->type_name("ID")
      ->take_all()
      ->required()
      ->each([&query](const std::string& id) { query.sources.strings.push_back(id); });
  AddText(app, "--target", "ID", "Stop with the level that holds this vertex",
          [&query](const std::string& id) { query.target = id; });
  AddNumber<uint32_t>(app, "--max-depth", "Reach no farther than this", query.max_depth);
  AddNumber<uint64_t>(app, "--max-edges", "Stop, truncated, rather than expand more edges",
                      query.max_edges);
  AddChoice(app, "--direction", "Which way to follow edges (default: out)", query.direction,
            {{"out", Direction::kOut}, {"in", Direction::kIn}, {"both", Direction::kBoth}});
  AddPath(app, "--output", "FILE.csv", "Write each reached vertex and its distance", args.output);
  app.add_flag("--parents")->description("Find each vertex's parent too");
  AddText(app, "--timeout", "SECONDS", "Fail if the search takes longer",
          [&args](const std::string& text) { args.timeout = ParseTimeout(text); });
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddPrivateServerOptions(app, args);
}

void AddScatterAdd(CLI::App& app, Arguments& args) {
  AddPath(app, "SRC", "", "A .npy file of shape [E, D]", args.values_file)->required();
  AddPath(app, "INDEX", "", "A .npy file of E integers: the row to add each to", args.index_file)
      ->required();
  AddNumber<int64_t>(app, "--dim-size", "The result's rows (default: the greatest index plus one)",
                     args.dim_size);
  AddPath(app, "--output", "OUT.npy", "Where to write the result", args.output)->required();
  AddCommonOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddAggregate(CLI::App& app, Arguments& args) {
  using enum client::Reduce;
  client::AggregateQuery& query = args.aggregate;
  client::Aggregation& aggregation = query.aggregation;
  AddGraph(app, "GRAPH", "A file or, with a server, a loaded graph's name", args)->required();
  app.add_option("FEATURES", aggregation.features,
                 "A .npy file with a row for each vertex or, with a server, a stored matrix's name")
      ->type_name("")
      ->required();
  AddChoice(app, "--reduce", "How to combine the neighbours' rows (default: sum)",
            aggregation.reduce, {{"sum", kSum}, {"mean", kMean}, {"min", kMin}, {"max", kMax}});
  AddChoice(app, "--norm", "Add loops, and scale each edge by its ends' degrees", aggregation.norm,
            {{"gcn", client::Norm::kGcn}});
  AddNumber<uint32_t>(app, "--hops", "How many times to do it (default: 1)", aggregation.hops, 1);
  app.add_option("--vertex", "Whose row to write; repeat it for several (default: all)")
      ->type_name("ID")
      ->take_all()
      ->each([&query](const std::string& id) {
        if (!query.vertices) query.vertices.emplace();
        query.vertices->strings.push_back(id);
      });
  app.add_flag("--ignore-weights", aggregation.ignore_weights, "Take every edge's weight as 1");
  AddPath(app, "--output", "OUT.npy", "Where to write the result", args.output)->required();
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddDeviceOptions(app, args);
}

void AddLoad(CLI::App& app, Arguments& args) {
  AddGraph(app, "NAME", "What to call the graph; one of that name is replaced", args)->required();
  AddPath(app, "FILE", "", "An edge list or a Matrix Market file, plain or gzipped", args.file)
      ->required();
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddWeightsOption(app, args);
}

void AddInfo(CLI::App& app, Arguments& args) {
  AddGraph(app, "GRAPH", "A file or, with a server, a loaded graph's name", args);
  AddCommonOptions(app, args);
  AddLoadOptions(app, args);
  AddWeightsOption(app, args);
  AddPrivateServerOptions(app, args);
}

void AddUnload(CLI::App& app, Arguments& args) {
  AddGraph(app, "NAME", "A loaded graph's name", args)->required();
  AddCommonOptions(app, args);
}

void AddGenerate(CLI::App& app, Arguments& args) {
  app.add_option("SPEC", args.generator, "kronecker:SCALE, uniform:SCALE or road:SIDE")
      ->type_name("")
      ->required();
  AddPath(app, "--output", "FILE", "Where to write the edge list", args.output)->required();
  AddNumber<uint64_t>(app, "--seed", "The same seed gives the same file (default: 1)", args.seed);
}

void RefuseGroup(const CLI::App& app, const std::string& group, const std::string& reason) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && option->get_group() == group) {
      throw UsageError(option->get_name() + " " + reason);
    }
  }
}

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

// Settles whether GRAPH is a file or a name, and refuses the options that then do nothing.
void ChooseServer(const CLI::App& app, Arguments& args) {
  const char* from_environment = std::getenv("HOPWAVE_SERVER");
  if (app.count("--server") == 0 && from_environment != nullptr) args.server = from_environment;

  if (!args.server.empty()) {
    RefuseGroup(app, kPrivateGroup,
                fmt::format("is for a private server, but this command uses the one at {}; drop "
                            "the option, or pass --server ''",
                            Quote(args.server)));
  } else if (args.command == Command::kLoad || args.command == Command::kList ||
             args.command == Command::kUnload) {
    throw UsageError(fmt::format(
        "{} needs a server: start hopwave-server, and pass --server ADDR or set HOPWAVE_SERVER",
        app.get_name()));
  } else if (args.graph) {
    args.file = args.graph;
    args.graph = NameForFile(*args.file);
  }
  if (!args.file) {
    RefuseGroup(app, kLoadGroup,
                args.graph ? "is for reading a file, but with a server GRAPH is a graph that is "
                             "already loaded; give the option to `hopwave load`"
                           : "is for reading a file, and none was given");
  }
}

std::string Extension(const std::filesystem::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

void CheckOutput(const Arguments& args, std::string_view format, std::string_view extension) {
  if (Extension(*args.output) != extension && *args.output != "/dev/null") {
    throw UsageError(fmt::format("--output writes {}, so its name must end in {}, unlike {}",
                                 format, extension, Quote(*args.output)));
  }
  const auto protect = [&](const std::optional<std::string>& input, std::string_view what) {
    std::error_code missing;
    if (input && std::filesystem::equivalent(*input, *args.output, missing)) {
      throw UsageError(fmt::format("--output would replace {} itself; choose another name", what));
    }
  };
  protect(args.file, "the graph file");
  protect(args.values_file, "the input");
  protect(args.index_file, "the index");
}

void SettleBfs(const CLI::App& app, Arguments& args) {
  args.load_options.ignore_weights = true;  // A search never uses them.
  if (args.output) args.query.output = client::BfsOutput::kDistances;
  if (app.count("--parents") > 0) args.query.output = client::BfsOutput::kParents;
  if (args.output) CheckOutput(args, "CSV", ".csv");
}

// FEATURES is told from a name by its spelling, so that what lies in a folder cannot change it.
void SettleAggregate(Arguments& args) {
  const client::Aggregation& aggregation = args.aggregate.aggregation;
  args.load_options.ignore_weights = aggregation.ignore_weights;
  const std::string extension = Extension(aggregation.features);
  if (args.server.empty() || aggregation.features.find('/') != std::string::npos ||
      extension == ".npy" || extension == ".npz") {
    args.values_file = aggregation.features;
  }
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
  const auto add = [&](Command command, const char* name, const char* help, auto add_options) {
    CLI::App& subcommand = *app.add_subcommand(name, help);
    subcommand.footer("")->callback([&args, command] { args.command = command; });
    add_options(subcommand, args);
  };
  add(Command::kBfs, "bfs", "Search breadth first", AddBfs);
  add(Command::kScatterAdd, "scatter-add", "Add up a matrix's rows by index", AddScatterAdd);
  add(Command::kAggregate, "aggregate", "Reduce features over in-neighbours", AddAggregate);
  add(Command::kLoad, "load", "Load a file into a server", AddLoad);
  add(Command::kList, "list", "List a server's graphs", AddCommonOptions);
  add(Command::kInfo, "info", "Describe a graph, or the server and its devices", AddInfo);
  add(Command::kUnload, "unload", "Remove a graph from a server", AddUnload);
  add(Command::kGenerate, "generate", "Write a synthetic graph", AddGenerate);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw UsageError(fmt::format("{}; see `hopwave {}--help`", Printable(error.what()),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("a command is required\n\n" +
                     std::string(absl::StripTrailingAsciiWhitespace(app.help())));
  }

  const CLI::App& chosen = *app.get_subcommands()[0];
  if (args.command == Command::kGenerate) {
    CheckGenerateOutput(args);
  } else {
    ChooseServer(chosen, args);
  }
  if (args.command == Command::kBfs) SettleBfs(chosen, args);
  if (args.command == Command::kAggregate) SettleAggregate(args);
  if (args.command == Command::kAggregate || args.command == Command::kScatterAdd) {
    CheckOutput(args, "a NumPy array", ".npy");
  }
  return args;
}

}  // namespace hopwave::cli
