// The graph that a benchmark runs on, and the engine that holds it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/bfs/bfs.h"
#include "engine/engine.h"

namespace hopwave::bench {

inline const std::map<std::string, BfsOutput> kOutputs = {{"levels", BfsOutput::kLevelSizes},
                                                          {"distances", BfsOutput::kDistances},
                                                          {"parents", BfsOutput::kParents}};

struct GraphChoice {
  std::string name;  // A file, or a generator such as kronecker:22.
  bool undirected = false;
  uint64_t seed = 1;  // Of a generated graph, and of the queries.
};

struct EngineChoice {
  RankOptions ranks;
  Tuning tuning;
};

// Raises if the graph has no edges.
EdgeList ReadEdges(const GraphChoice& choice);

// The ids at some positions, as a query takes them.
class IdList {
 public:
  IdList(const IdMap& ids, std::span<const uint32_t> positions);
  IdList(const IdList&) = delete;
  IdList& operator=(const IdList&) = delete;

  const IdColumn& all() const { return column_; }
  IdColumn only(size_t index) const;

 private:
  std::vector<Label> labels_;
  IdStorage storage_;
  IdColumn column_;
};

class Subject {
 public:
  Subject(const EngineChoice& choice, EdgeList edges);

  // Prints a line about the graph and the devices.
  void Introduce(const std::string& name) const;

  Engine& engine() { return engine_; }
  const Graph& graph() const { return *graph_; }
  const IdMap& ids() const { return graph_->ids(); }

  // A whole search. The result lasts until the next.
  const BfsResult& Search(uint32_t position, BfsOutput output);

  // The least of so many times, in seconds. Raises unless each search has these level sizes.
  double BestTime(uint32_t position, BfsOutput output, int trials,
                  const std::vector<uint64_t>& level_sizes);

  // Positions in the giant component. They depend on the graph and the seed alone.
  std::vector<uint32_t> ChooseRoots(int count, uint64_t seed);

 private:
  Engine engine_;
  std::shared_ptr<const Graph> graph_;
  BfsResult result_;
};

}  // namespace hopwave::bench
