#include "client/explorer/questions.h"

#include <chrono>

#include "base/fail.h"
#include "base/text.h"
#include "client/explorer/replies.h"

namespace hopwave::explorer {
namespace {

constexpr uint64_t kMaxListed = 100'000;  // Vertices of a search.
constexpr uint64_t kMaxPaths = 10'000;
constexpr size_t kMaxPairs = 10'000;
constexpr size_t kMaxPairsWithPaths = 100;
constexpr double kUsualSeconds = 30;
constexpr double kMaxSeconds = 300;

template <typename T>
T Required(std::optional<T> value, const char* name) {
  if (!value) Fail(ErrorCode::kInvalidArgument, "this call needs {}", name);
  return *std::move(value);
}

// Reads what every question takes, and then refuses whatever is left.
template <typename Query>
client::CallOptions ReadTheRest(Body& body, Query& query) {
  using enum Direction;
  query.direction =
      body.Choice<Direction>("direction", {{"out", kOut}, {"in", kIn}, {"both", kBoth}})
          .value_or(kOut);
  query.max_edges = body.Count("max_edges");
  const auto types = body.Texts("edge_types");
  if (types && types->empty()) Body::Refuse("edge_types", "at least one type, or null for all");
  query.filter = {.edge_types = types.value_or(std::vector<std::string>()),
                  .avoid = body.Ids("avoid").value_or(client::VertexIds()),
                  .max_degree = body.Count("max_degree"),
                  .where = body.Conditions("where"),
                  .vertex_where = body.Conditions("vertex_where"),
                  .ordered_by = body.Text("ordered_by").value_or(""),
                  .strict = body.Flag("strict").value_or(true),
                  .pattern = body.Text("pattern").value_or("")};
  const std::chrono::duration<double> limit(
      body.Seconds("timeout", kMaxSeconds).value_or(kUsualSeconds));
  body.RefuseTheRest();
  return {.timeout = std::chrono::ceil<std::chrono::milliseconds>(limit)};
}

Json Search(const client::Client& client, const std::string& graph, Body body) {
  using enum Subgraph;
  const auto sources = body.Ids("source");
  client::BfsQuery query{.max_depth = body.Count("max_depth", UINT32_MAX),
                         .target = body.Id("target"),
                         .max_results = body.Count("max_results", kMaxListed, 1)};
  query.subgraph =
      body.Choice<Subgraph>("subgraph", {{"traversed", kTraversed}, {"induced", kInduced}})
          .value_or(kNone);
  if (body.Flag("distances").value_or(true)) query.output = BfsOutput::kDistances;
  if (body.Flag("parents").value_or(false)) query.output = BfsOutput::kParents;
  if (query.output != BfsOutput::kLevelSizes || query.subgraph != kNone) {
    query.max_results = query.max_results.value_or(kMaxListed);
  }
  const client::CallOptions options = ReadTheRest(body, query);
  query.sources = Required(sources, "source");
  return Describe(query, client.Bfs(graph, query, options));
}

Json Reach(const client::Client& client, const std::string& graph, Body body) {
  const auto sources = body.Ids("sources");
  const auto targets = body.Ids("targets");
  client::ReachQuery query{.max_depth = body.Count("max_depth", UINT32_MAX),
                           .paths = body.Flag("paths").value_or(false),
                           .cost = body.Text("cost").value_or(""),
                           .columns = body.Texts("columns").value_or(std::vector<std::string>()),
                           .hops = body.Flag("hops").value_or(true)};
  const client::CallOptions options = ReadTheRest(body, query);
  query.paths = query.lists_paths();
  query.sources = Required(sources, "sources");
  query.targets = Required(targets, "targets");
  std::vector<std::string>& from = query.sources.strings;
  std::vector<std::string>& to = query.targets.strings;
  if (std::max(from.size(), to.size()) > (query.paths ? kMaxPairsWithPaths : kMaxPairs)) {
    Fail(ErrorCode::kInvalidArgument, "a call takes at most {} pairs, or {} with paths; split it",
         kMaxPairs, kMaxPairsWithPaths);
  }
  if (from.size() == 1) from = std::vector(to.size(), from.front());
  if (to.size() == 1) to = std::vector(from.size(), to.front());
  return Describe(query, client.Reach(graph, query, options));
}

Json ListPaths(const client::Client& client, const std::string& graph, Body body) {
  const auto source = body.Id("source");
  const auto target = body.Id("target");
  const auto max_depth = body.Count("max_depth", UINT32_MAX);
  client::PathsQuery query{
      .max_results = body.Count("max_results", kMaxPaths, 1).value_or(kMaxPaths),
      .columns = body.Texts("columns").value_or(std::vector<std::string>())};
  const client::CallOptions options = ReadTheRest(body, query);
  query.source = Required(source, "source");
  query.target = Required(target, "target");
  query.max_depth = Required(max_depth, "max_depth");
  return Describe(query, client.AllPaths(graph, query, options));
}

}  // namespace

Json Ask(const client::Client& client, const std::string& graph, std::string_view question,
         std::string_view body) {
  if (question == "bfs") return Search(client, graph, Body(body));
  if (question == "reach") return Reach(client, graph, Body(body));
  if (question == "paths") return ListPaths(client, graph, Body(body));
  Fail(ErrorCode::kNotFound, "there is no call {}; ask bfs, reach or paths", Quote(question));
}

}  // namespace hopwave::explorer
