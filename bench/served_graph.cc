#include "bench/served_graph.h"

#include <cstdio>
#include <random>

#include "base/fail.h"
#include "base/text.h"
#include "bench/plain_graph.h"
#include "bench/samples.h"
#include "graph/generators.h"

namespace hopwave::bench {
namespace {

constexpr int kWholeSearches = 4;

client::VertexIds OneId(const IdMap& ids, uint32_t position) {
  const VertexId id = ids.IdAt(Position{position});
  if (ids.has_string_ids()) return std::vector{std::string(std::get<std::string_view>(id))};
  return std::vector{std::get<int64_t>(id)};
}

client::GraphInfo Upload(const client::Client& client, const std::string& name,
                         const GraphChoice& choice, const EdgeList& edges) {
  const client::LoadOptions options{.undirected = edges.undirected};
  if (!NamesGenerator(choice.name)) return client.LoadFile(name, choice.name, {}, options);
  // A generator's ids fit in 32 bits, and so are their own labels.
  std::vector<uint32_t> sources;
  std::vector<uint32_t> targets;
  for (const ChunkView<Edge>& chunk : edges.chunks.views()) {
    for (const auto [from, to] : chunk) {
      sources.push_back(edges.ids.LabelAt(Position{from}));
      targets.push_back(edges.ids.LabelAt(Position{to}));
    }
  }
  return client.LoadEdges(name, {.sources = sources, .targets = targets}, options);
}

}  // namespace

ServedGraph::ServedGraph(const std::string& address, const GraphChoice& choice, int pairs)
    : client_(address), name_(fmt::format("hopwave-bench-{:08x}", std::random_device()())) {
  const client::ServerInfo server = client_.DescribeServer();
  const EdgeList edges = ReadEdges(choice);
  Prepare(edges, pairs, choice.seed);
  const client::GraphInfo info = Upload(client_, name_, choice, edges);
  fmt::print("{}: {} vertices, {} {}directed edges; {} x {} at {}\n", Quote(choice.name),
             info.vertices, info.edges, info.undirected ? "un" : "", server.devices.size(),
             server.devices.at(0).name, address);
}

ServedGraph::~ServedGraph() {
  try {
    client_.UnloadGraph(name_);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hopwave-bench: cannot unload %s: %s\n", name_.c_str(), error.what());
  }
}

void ServedGraph::Prepare(const EdgeList& edges, int pairs, uint64_t seed) {
  PlainGraph plain(edges);
  Random random(seed);
  const std::vector<uint32_t> from = RandomPositions(random, edges.ids.size(), pairs);
  const std::vector<uint32_t> to = RandomPositions(random, edges.ids.size(), pairs);
  const std::vector<int32_t> hops = plain.Hops(from, to);
  for (int i = 0; i < pairs; ++i) {
    pairs_.push_back({{OneId(edges.ids, from[i]), OneId(edges.ids, to[i])}, hops[i]});
  }
  for (int i = 0; i < kWholeSearches; ++i) {
    // Most edges lie in the giant component.
    const ChunkView<Edge> chunk = edges.chunks[random.Below(edges.chunks.size())];
    const uint32_t root = chunk[random.Below(chunk.size())].from;
    Search& search = searches_.emplace_back();
    search.query.sources = OneId(edges.ids, root);
    for (const auto& level : plain.Levels(root)) search.level_sizes.push_back(level.size());
  }
}

void ServedGraph::AskPair(const client::Client& client, uint64_t turn) const {
  const Pair& pair = pairs_[turn % pairs_.size()];
  Require(client.Reach(name_, pair.query).hops.at(0) == pair.hops,
          "a pair's hops differ from the plain search's");
}

void ServedGraph::SearchWhole(const client::Client& client, uint64_t turn) const {
  const Search& search = searches_[turn % searches_.size()];
  Require(client.Bfs(name_, search.query).level_sizes == search.level_sizes,
          "a search's levels differ from the plain search's");
}

}  // namespace hopwave::bench
