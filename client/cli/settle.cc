#include "client/cli/settle.h"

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

bool RunsOnAPrivateServer(Command command) {
  using enum Command;
  return command == kBfs || command == kScatterAdd || command == kAggregate || command == kInfo ||
         command == kEstimate;
}

// Settles whether GRAPH is a file or a name, and refuses the options that then do nothing.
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
  } else if (!RunsOnAPrivateServer(args.command)) {
    throw UsageError(fmt::format(
        "{} needs a server: start hopwave-server, and pass --server ADDR or set HOPWAVE_SERVER",
        typed.command));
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

void CheckOutput(const Arguments& args, bool well_named, std::string_view format,
                 std::string_view extension) {
  if (!well_named && *args.output != "/dev/null") {
    throw UsageError(fmt::format("--output writes {}, so its name must end in {}, unlike {}",
                                 format, extension, Quote(*args.output)));
  }
  const auto protect = [&](const std::optional<std::filesystem::path>& input, const char* what) {
    std::error_code missing;
    if (input && std::filesystem::equivalent(*input, *args.output, missing)) {
      throw UsageError(fmt::format("--output would replace {} itself; choose another name", what));
    }
  };
  for (const std::filesystem::path& file : args.files) protect(file, "the graph file");
  protect(args.file_options.vertex_list, "the vertex list");
  protect(args.values_file, "the input");
  protect(args.index_file, "the index");
}

void SettleBfs(const Typed& typed, Arguments& args) {
  args.load_options.ignore_weights = true;  // A search never uses them.
  if (args.output) {
    using enum OutputFormat;
    const std::map<std::string, OutputFormat> formats = {
        {".csv", kCsv}, {".jsonl", kJsonLines}, {".ndjson", kJsonLines},
        {".npy", kNpy}, {".dot", kGraphviz},    {".gv", kGraphviz}};
    const auto format = formats.find(Extension(*args.output));
    CheckOutput(args, format != formats.end(), "CSV, JSON Lines, a NumPy array or Graphviz",
                ".csv, .jsonl, .npy or .dot");
    if (format != formats.end()) args.output_format = format->second;
    args.query.output = client::BfsOutput::kDistances;
  }
  if (typed.parents || args.output_format == OutputFormat::kGraphviz) {
    args.query.output = client::BfsOutput::kParents;
  }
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

}  // namespace

void Settle(const Typed& typed, Arguments& args) {
  if (args.command == Command::kGenerate) return CheckGenerateOutput(args);
  if (args.command == Command::kChangeEdges && args.files.empty() && args.removals.empty()) {
    throw UsageError("change-edges needs --add FILE, --remove FILE or both");
  }
  ChooseServer(typed, args);
  if (args.command == Command::kBfs) SettleBfs(typed, args);
  if (args.command == Command::kAggregate) SettleAggregate(args);
  if (args.command == Command::kAggregate || args.command == Command::kScatterAdd) {
    CheckOutput(args, Extension(*args.output) == ".npy", "a NumPy array", ".npy");
  }
}

}  // namespace hopwave::cli
