#include "client/cli/commands.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <filesystem>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "client/cli/access_options.h"
#include "client/cli/npy_file.h"
#include "client/cli/output_file.h"
#include "client/cli/private_server.h"
#include "client/cli/temporary_features.h"
#include "client/cli/text.h"

namespace hopwave::cli {
namespace {

void CheckReadable(const std::string& file, const Arguments& args) {
  std::error_code error;
  if (std::filesystem::is_directory(file, error)) {
    Fail(ErrorCode::kInvalidArgument, "{} is a folder; name a graph file", Quote(file));
  }
  if (access(file.c_str(), R_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    Fail(ErrorCode::kNotFound, "cannot read {}: {}{}", Quote(file), cause,
         args.server.empty() ? "; for a graph in a running server, pass --server ADDR" : "");
  }
}

// What can be known before a server is started or a long load is made.
void CheckFiles(const Arguments& args) {
  if (!args.file_options.on_server) {
    for (const std::filesystem::path& file : args.files) CheckReadable(file, args);
    for (const std::filesystem::path& file : args.removals) CheckReadable(file, args);
    if (args.file_options.vertex_list) CheckReadable(*args.file_options.vertex_list, args);
  }
  if (args.files.empty() && args.graph && args.command != "unload" &&
      args.graph->find('/') != std::string::npos) {
    throw UsageError(fmt::format(
        "with a server, GRAPH is a loaded graph's name, not a path like {}; run `hopwave load NAME "
        "FILE` first, or pass --server ''",
        Quote(*args.graph)));
  }
  if (args.output) OutputFile::CheckWritable(*args.output);
  if (args.edge_output) OutputFile::CheckWritable(*args.edge_output);
}

// Returns call(), and notes how long it took.
auto Timed(double& milliseconds, auto call) {
  const Stopwatch watch;
  auto result = call();
  milliseconds = Milliseconds(watch.elapsed());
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
    temporary.emplace(client, *args.graph);
    query.aggregation.features = temporary->name();
    options = temporary->interruptible();
    client.PutTemporaryFeatures(*args.graph, temporary->name(), file->view(), options);
    file.reset();
  }
  const client::AggregateResult result =
      Timed(computation.call_ms, [&] { return client.Aggregate(*args.graph, query, options); });
  temporary.reset();  // Writing the file handles interrupts in its own way.
  computation.version = result.version;
  Save(result.rows, result.timing, computation);
  return computation;
}

client::EdgeChange ChangeEdges(const client::Client& client, const Arguments& args) {
  return client.ChangeEdgesFromFiles(*args.graph,
                                     {.add = args.files,
                                      .remove = args.removals,
                                      .file_options = args.file_options,
                                      .ignore_weights = args.load_options.ignore_weights,
                                      .ignore_types = args.load_options.ignore_types,
                                      .remove_where = args.remove_where});
}

std::vector<client::GraphInfo> ListAll(const client::Client& client) {
  std::vector<client::GraphInfo> graphs = client.ListGraphs();
  std::ranges::move(client.ListStagedGraphs(), std::back_inserter(graphs));
  std::ranges::sort(graphs, {}, [](const auto& g) { return std::tie(g.name, g.staged); });
  return graphs;
}

// Only a signal ends it.
void Explore(const client::Client& client, const Arguments& args) {
  if (args.graph) {
    OpenGraph(client, args);
  } else {
    client.ListGraphs();  // A server that refuses us is reported now, and not in the page.
  }
  explorer::Serve(client, args.graph, args.listen,
                  [](const std::string& url) { Print("explorer on " + url + '\n'); });
}

Report Run(const client::Client& client, const Arguments& args) {
  const std::string& command = args.command;
  if (command == "explore") Explore(client, args);
  if (command == "bfs" && args.each) return RunBfsBatch(client, args);
  if (command == "bfs") return RunBfs(client, args);
  if (command == "reach") return RunReach(client, args);
  if (command == "paths") return RunPaths(client, args);
  if (command == "cheapest") return RunCheapest(client, args);
  if (command == "components") return RunComponents(client, args);
  if (command == "put-set") return PutSet(client, args);
  if (command == "get-set") return GetSet(client, args);
  if (command == "scatter-add") return RunScatterAdd(client, args);
  if (command == "aggregate") return RunAggregate(client, args);
  if (command == "estimate") return client.EstimateLoad(args.size);
  if (command == "change-edges") return ChangeEdges(client, args);
  if (command == "remove-vertices") return RemoveVertices(client, args);
  if (command == "compact") return client.CompactGraph(*args.graph);
  if (command == "build-index") return client.BuildIndex(*args.graph);
  if (command == "list") return ListAll(client);
  if (!args.graph) return client.DescribeServer();

  const std::string& graph = *args.graph;
  if (command == "drop-set") return DroppedSet{args, client.DropVertexSet(graph, args.set_name)};
  if (command == "activate")
    return args.force ? client.ForceActivateGraph(graph) : client.ActivateGraph(graph);
  if (command == "discard") return Removed{graph, client.DiscardGraph(graph), /*staged=*/true};
  if (command == "unload") return Removed{graph, client.UnloadGraph(graph)};
  return OpenGraph(client, args);  // For `load` and `info`.
}

client::Client Connect(const std::string& address, const Arguments& args) {
  // gRPC would log each failed handshake, which the command goes on to explain.
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);
  try {
    return client::Client(address,
                          args.server.empty() ? client::Credentials() : FindCredentials(args));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw UsageError(error.what());
  }
}

std::string RunAt(const std::string& address, const Arguments& args) {
  try {
    // `hopwave-server &` may be the line before. If no one answers, the first call says why.
    const client::Client client = Connect(address, args);
    client.WaitForServer(std::chrono::seconds(3));
    const Report report = Run(client, args);
    return args.json ? ToJson(report) : std::visit([](auto& kind) { return ToText(kind); }, report);
  } catch (const client::HandshakeError& error) {
    Fail(error.code(), "cannot connect to {}: {} (see --tls, --tls-ca and --tls-cert)",
         Quote(address), error.what());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUnauthenticated) {
      Fail(error.code(), "{} (see HOPWAVE_TOKEN, --token-file and --tls-cert)", error.what());
    }
    if (error.code() == ErrorCode::kPermissionDenied && args.command == "aggregate") {
      Fail(error.code(),
           "a file of features has to be stored on the server for a while: {}, or name a matrix "
           "that is stored already",
           error.what());
    }
    if (error.code() == ErrorCode::kDeadlineExceeded) {
      Fail(error.code(), "the search did not finish in time; raise --timeout{}",
           args.command == "components" ? ""
           : args.command == "cheapest" ? ", or bound it with --max-cost or --max-edges"
                                        : ", or bound it with --max-depth or --max-edges");
    }
    if (error.code() != ErrorCode::kUnavailable || args.server.empty()) throw;
    Fail(error.code(), "the server at {} is unavailable; check that hopwave-server runs there ({})",
         Quote(address), Quote(error.what()));
  }
}

}  // namespace

void Print(const std::string& text) {
  constexpr std::string_view kPrinting = "write to standard output";
  Checked(std::fputs(text.c_str(), stdout), kPrinting);
  Checked(std::fflush(stdout), kPrinting);
}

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
