#include "client/cli/commands.h"

#include <chrono>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "client/cli/csv.h"
#include "client/cli/npy_file.h"
#include "client/cli/output_file.h"
#include "client/cli/private_server.h"
#include "client/cli/progress.h"
#include "client/cli/report.h"
#include "client/cli/temporary_features.h"
#include "client/cpp/client.h"

namespace hopwave::cli {
namespace {

// What can be known before a server is started or a long load is made.
void CheckFiles(const Arguments& args) {
  std::error_code error;
  if (args.file) {
    if (std::filesystem::is_directory(*args.file, error)) {
      Fail(ErrorCode::kInvalidArgument, "{} is a folder; name a graph file", Quote(*args.file));
    }
    if (access(args.file->c_str(), R_OK) != 0) {
      const std::string cause = std::generic_category().message(errno);
      Fail(ErrorCode::kNotFound, "cannot read {}: {}{}", Quote(*args.file), cause,
           args.server.empty() ? "; for a graph in a running server, pass --server ADDR" : "");
    }
  } else if (args.graph && args.command != Command::kUnload &&
             args.graph->find('/') != std::string::npos) {
    throw UsageError(fmt::format(
        "with a server, GRAPH is a loaded graph's name, not a path like {}; run `hopwave load NAME "
        "FILE` first, or pass --server ''",
        Quote(*args.graph)));
  }
  if (args.output) OutputFile::CheckWritable(*args.output);
}

std::string Describe(const client::LoadProgress& progress) {
  if (progress.building) return "Building the graph";
  if (progress.total_bytes == 0) return "Reading: " + FormatBytes(progress.sent_bytes);
  return fmt::format("Reading: {}% of {}", 100 * progress.sent_bytes / progress.total_bytes,
                     FormatBytes(progress.total_bytes));
}

client::GraphInfo OpenGraph(const client::Client& client, const Arguments& args) {
  if (!args.file) return client.DescribeGraph(*args.graph, {.timeout = args.timeout});
  ProgressLine line;
  client::LoadOptions options = args.load_options;
  options.progress = [&](const client::LoadProgress& progress) { line.Set(Describe(progress)); };
  return client.LoadFile(*args.graph, *args.file, args.file_options, options);
}

Search RunBfs(const client::Client& client, const Arguments& args) {
  const client::CallOptions limit{.timeout = args.timeout};
  Search search{.arguments = args, .graph = OpenGraph(client, args)};
  search.server = client.DescribeServer(limit);
  search.result = client.Bfs(*args.graph, args.query, limit);
  if (args.output) WriteCsv(search.result, *args.output);
  return search;
}

// Returns call(), and notes how long it took.
auto Timed(double& milliseconds, auto call) {
  const auto start = std::chrono::steady_clock::now();
  auto result = call();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  milliseconds = taken.count();
  return result;
}

void Save(const client::Tensor& tensor, const client::Timing& timing, Computation& computation) {
  computation.dtype = WriteNpy(tensor, *computation.arguments.output);
  computation.shape = tensor.shape;
  computation.timing = timing;
}

Computation RunScatterAdd(const client::Client& client, const Arguments& args) {
  const NpyFile src = NpyFile::ReadValues(*args.values_file);
  const NpyFile index = NpyFile::ReadIndex(*args.index_file);
  Computation computation{.arguments = args, .server = client.DescribeServer()};
  const client::TensorResult result = Timed(computation.call_ms, [&] {
    return client.ScatterAdd(src.view(), index.view(), args.dim_size);
  });
  Save(result.out, result.timing, computation);
  return computation;
}

// The server would refuse it too, but under a name that means nothing to the user.
void CheckRows(const client::Shape& shape, const client::GraphInfo& graph, const Arguments& args) {
  if (!shape.empty() && std::cmp_equal(shape[0], graph.vertices)) return;
  Fail(ErrorCode::kInvalidArgument,
       "{} has the shape {}, but the graph has {}; give a row for each, in the order that the "
       "graph declares or else by ascending id",
       Quote(*args.values_file), FormatShape(shape), Count(graph.vertices, "vertex", "vertices"));
}

Computation RunAggregate(const client::Client& client, const Arguments& args) {
  // A bad file is refused before a long load, not after it.
  std::optional<NpyFile> file;
  if (args.values_file) file = NpyFile::ReadValues(*args.values_file);
  const client::GraphInfo graph = OpenGraph(client, args);
  Computation computation{.arguments = args, .server = client.DescribeServer()};

  client::AggregateQuery query = args.aggregate;
  client::CallOptions options;
  std::optional<TemporaryFeatures> temporary;
  if (file) {
    CheckRows(file->view().shape, graph, args);
    temporary.emplace(client, graph.name);
    query.aggregation.features = temporary->name();
    options = temporary->interruptible();
    client.PutFeatures(graph.name, temporary->name(), file->view(), options);
    file.reset();
  }
  const client::AggregateResult result =
      Timed(computation.call_ms, [&] { return client.Aggregate(graph.name, query, options); });
  temporary.reset();  // Writing the file handles interrupts in its own way.
  Save(result.rows, result.timing, computation);
  return computation;
}

std::string Run(const client::Client& client, const Arguments& args) {
  const auto show = [&](const auto& answer) { return args.json ? ToJson(answer) : ToText(answer); };
  if (args.command == Command::kBfs) return show(RunBfs(client, args));
  if (args.command == Command::kScatterAdd) return show(RunScatterAdd(client, args));
  if (args.command == Command::kAggregate) return show(RunAggregate(client, args));
  if (args.command == Command::kList) return show(client.ListGraphs());
  if (args.command == Command::kUnload) {
    client.UnloadGraph(*args.graph);
    return show(Unloaded{*args.graph});
  }
  return args.graph ? show(OpenGraph(client, args)) : show(client.DescribeServer());
}

client::Client Connect(const std::string& address) {
  try {
    return client::Client(address);
  } catch (const Error& malformed) {
    throw UsageError(malformed.what());
  }
}

std::string RunAt(const std::string& address, const Arguments& args) {
  try {
    // `hopwave-server &` may be the line before. If no one answers, the first call says why.
    const client::Client client = Connect(address);
    client.WaitForServer(std::chrono::seconds(3));
    return Run(client, args);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kDeadlineExceeded) {
      Fail(error.code(),
           "the search did not finish in time; raise --timeout, or bound it with --max-depth or "
           "--max-edges");
    }
    if (error.code() != ErrorCode::kUnavailable || args.server.empty()) throw;
    Fail(error.code(), "the server at {} is unavailable; check that hopwave-server runs there ({})",
         Quote(address), Quote(error.what()));
  }
}

}  // namespace

std::string RunOnServer(const Arguments& arguments) {
  CheckFiles(arguments);
  if (!arguments.server.empty()) return RunAt(arguments.server, arguments);

  PrivateServer server(arguments.server_flags);
  std::string answer;
  try {
    answer = RunAt(server.address(), arguments);
  } catch (const Error&) {
    server.Stop();  // If the server crashed, that is the error to report.
    throw;
  }
  server.Stop();
  return answer;
}

}  // namespace hopwave::cli
