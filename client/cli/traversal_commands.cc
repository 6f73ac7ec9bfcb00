#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "client/cli/commands.h"
#include "client/cli/id_files.h"
#include "client/cli/traversal_tables.h"

namespace hopwave::cli {
namespace {

using client::ReachStatus;
using Ids = std::vector<std::string>;

// Calls `ask`, which is like a method of the client, for the very version that `traversal`
// describes, and moves on if that has been replaced.
auto AskOneVersion(const client::Client& client, Traversal& traversal, auto ask,
                   const auto& query) {
  const client::CallOptions limit{.timeout = traversal.arguments.timeout};
  for (client::GraphInfo& graph = traversal.graph;;) {
    const uint64_t version = graph.version;
    try {
      return std::invoke(ask, client, fmt::format("{}@{}", graph.name, version), query, limit);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      graph = client.DescribeGraph(*traversal.arguments.graph, limit);
      if (graph.version == version) throw;
    }
  }
}

// Those of `ids` that the graph lacks. Any other reaches itself.
Ids FindUnknown(const client::Client& client, const Arguments& args, const Ids& ids) {
  const client::ReachResult result =
      client.Reach(*args.graph, {.sources = ids, .targets = ids}, {.timeout = args.timeout});
  Ids unknown;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (result.statuses[i] == ReachStatus::kUnknownVertex) unknown.push_back(ids[i]);
  }
  return unknown;
}

// The vertices in a file, if one was given. It is read at once, so that a bad one is refused before
// a long load and not after it.
class VertexFile {
 public:
  explicit VertexFile(const std::optional<std::string>& path)
      : path_(path.value_or("")), list_(path ? ReadVertices(*path) : Vertices()) {}

  // Under a header with a name of its own, the list starts with an id that is none.
  void CheckFirst(const client::Client& client, const Arguments& args) const {
    if (list_.ids.empty() || FindUnknown(client, args, {list_.ids[0]}).empty()) return;
    Fail(
        ErrorCode::kNotFound,
        "the graph has no vertex {}, with which {} starts; if that is a header, name the column of "
        "ids \"id\", or put # and a space before it",
        Quote(list_.ids[0]), Quote(path_));
  }

  // A set may have ids that the graph lacks, but must not be read from the wrong column.
  void CheckColumn(const client::Client& client, const Arguments& args) const {
    if (!list_.has_columns) return;
    if (!list_.has_header) return CheckFirst(client, args);
    constexpr size_t kMostTried = 1000;
    const auto end = list_.ids.begin() + std::min<ptrdiff_t>(std::ssize(list_.ids), kMostTried);
    const std::vector<std::string> tried(list_.ids.begin(), end);
    if (FindUnknown(client, args, tried).size() < tried.size()) return;
    Fail(ErrorCode::kNotFound,
         "the graph has none of the first ids of {}, such as {}; if they are the wrong column, "
         "name the right one \"id\", and otherwise give that column alone",
         Quote(path_), Quote(tried[0]));
  }

  void AddTo(client::VertexIds& ids) const {
    ids.strings.insert(ids.strings.end(), list_.ids.begin(), list_.ids.end());
  }

 private:
  std::string path_;
  Vertices list_;
};

client::VertexIds ListedVertices(const client::Client& client, const Arguments& args) {
  const VertexFile file(args.sources_file);
  file.CheckColumn(client, args);
  client::VertexIds vertices;
  file.AddTo(vertices);
  return vertices;
}

// A first row that names a vertex is no header.
void ResolveDoubt(const client::Client& client, const Arguments& args, const Pairs& pairs) {
  if (!pairs.doubt) return;
  if (pairs.sources.size() == 0 ||
      FindUnknown(client, args, {pairs.sources.Text(0), pairs.targets.Text(0)}).size() == 2) {
    throw Error(*pairs.doubt);
  }
}

// A file may list vertices that the graph lacks, but an id that was typed must be one.
void CheckTypedIds(const client::Client& client, const Reachability& reach) {
  const Arguments& args = reach.arguments;
  Ids ids = args.pair;
  std::ranges::copy(args.sets.sources.ids.strings, std::back_inserter(ids));
  std::ranges::copy(args.sets.targets.ids.strings, std::back_inserter(ids));
  const Ids unknown = FindUnknown(client, args, ids);
  if (unknown.empty() && args.pair.empty()) return;
  Fail(ErrorCode::kNotFound,
       "the graph {} has no vertex {}; give its id as the graph's file has it",
       Quote(reach.graph.name), unknown.empty() ? "of one of these ids" : Quote(unknown[0]));
}

Traversal Start(const client::Client& client, const Arguments& args) {
  return {.arguments = args,
          .server = client.DescribeServer({.timeout = args.timeout}),
          .graph = OpenGraph(client, args)};
}

}  // namespace

Search RunBfs(const client::Client& client, const Arguments& args) {
  const VertexFile sources(args.sources_file);
  Search search{Start(client, args), args.query};
  sources.CheckFirst(client, args);
  sources.AddTo(search.query.sources);
  search.result = AskOneVersion(client, search, &client::Client::Bfs, search.query);
  if (args.output) {
    WriteSearch(search.result, args.query.direction, args.output_format, *args.output);
  }
  if (args.edge_output) WriteEdges(search);
  return search;
}

Searches RunBfsBatch(const client::Client& client, const Arguments& args) {
  const VertexFile sources(args.sources_file);
  Searches searches{Start(client, args), args.query};
  sources.AddTo(searches.query.sources);
  searches.results = AskOneVersion(client, searches, &client::Client::BfsBatch, searches.query);
  if (args.output) WriteVertices(searches);
  if (args.edge_output) WriteEdges(searches);
  return searches;
}

Reachability RunReach(const client::Client& client, const Arguments& args) {
  const VertexFile sources(args.sources_file);
  const VertexFile targets(args.targets_file);
  Pairs pairs = args.pairs_file.path ? ReadPairs(args.pairs_file) : Pairs();
  Reachability reach{Start(client, args), args.reach};
  client::ReachQuery& query = reach.query;
  if (args.pairs_file.path) {
    ResolveDoubt(client, args, pairs);
    query.sources = std::move(pairs.sources);
    query.targets = std::move(pairs.targets);
  } else if (!args.pair.empty()) {
    query.sources.strings = {args.pair[0]};
    query.targets.strings = {args.pair[1]};
  } else {
    sources.CheckColumn(client, args);
    targets.CheckColumn(client, args);
    client::SetPair& sets = query.set_pairs.emplace_back(args.sets);
    sources.AddTo(sets.sources.ids);
    targets.AddTo(sets.targets.ids);
  }
  reach.result = AskOneVersion(client, reach, &client::Client::Reach, query);
  if (!args.pairs_file.path &&
      (reach.result.statuses[0] == ReachStatus::kUnknownVertex || reach.result.unknown_ids > 0)) {
    CheckTypedIds(client, reach);
  }
  if (args.output) WriteAnswers(reach);
  return reach;
}

PathList RunPaths(const client::Client& client, const Arguments& args) {
  PathList found{Start(client, args)};
  found.result = AskOneVersion(client, found, &client::Client::AllPaths, args.paths);
  if (args.output) WriteEdges(found);
  return found;
}

CostList RunCheapest(const client::Client& client, const Arguments& args) {
  CostList found{Start(client, args)};
  found.result = AskOneVersion(client, found, &client::Client::Cheapest, args.cheapest);
  if (args.output) WriteVertices(found);
  return found;
}

Connectivity RunComponents(const client::Client& client, const Arguments& args) {
  Connectivity found{Start(client, args)};
  const client::ComponentsQuery query{args.components.filter, /*omit_labels=*/!args.output,
                                      args.components.strong};
  const auto ask = [&](const auto& server, const auto& name, const auto& asked, const auto& limit) {
    if (args.output) found.vertices = server.ListVertices(name, limit);
    return server.Components(name, asked, limit);
  };
  found.result = AskOneVersion(client, found, ask, query);
  if (args.output) WriteVertices(found);
  return found;
}

std::vector<uint32_t> Connectivity::Largest() const {
  constexpr size_t kMostListed = 10;
  std::vector<uint32_t> labels(result.sizes.size());
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<uint32_t> largest(std::min(labels.size(), kMostListed));
  const auto rank = [&](uint32_t label) { return std::pair(~result.sizes[label], label); };
  std::ranges::partial_sort_copy(labels, largest, {}, rank, rank);
  return largest;
}

StoredSet PutSet(const client::Client& client, const Arguments& args) {
  return {args, client.PutVertexSet(*args.graph, args.set_name, ListedVertices(client, args))};
}

client::VertexRemoval RemoveVertices(const client::Client& client, const Arguments& args) {
  return client.RemoveVertices(*args.graph, ListedVertices(client, args));
}

ListedSet GetSet(const client::Client& client, const Arguments& args) {
  ListedSet set{args, client.GetVertexSet(*args.graph, args.set_name)};
  if (args.output) WriteVertices(set);
  return set;
}

}  // namespace hopwave::cli
