// A graph that a benchmark puts on a running server, and queries on it with known answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/subject.h"
#include "client/cpp/client.h"

namespace hopwave::bench {

// It has a name that no other graph has, and is unloaded with this. Thread-safe.
class ServedGraph {
 public:
  // Prints a line about the graph and the server.
  ServedGraph(const std::string& address, const GraphChoice& choice, int pairs);
  ~ServedGraph();

  ServedGraph(const ServedGraph&) = delete;
  ServedGraph& operator=(const ServedGraph&) = delete;

  // Each makes one call, and raises if its answer is wrong. Turns go round the prepared queries.
  void AskPair(const client::Client& client, uint64_t turn) const;
  void SearchWhole(const client::Client& client, uint64_t turn) const;

 private:
  struct Pair {
    client::ReachQuery query;
    int32_t hops;
  };
  struct Search {
    client::BfsQuery query;
    std::vector<uint64_t> level_sizes;
  };

  void Prepare(const EdgeList& edges, int pairs, uint64_t seed);

  client::Client client_;
  std::string name_;
  std::vector<Pair> pairs_;
  std::vector<Search> searches_;
};

}  // namespace hopwave::bench
