// An engine on a disk in memory, and every kind of change that it stores.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/aggregate/aggregate.h"
#include "tests/engine/model.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/storage/memory_file_system.h"

namespace hopwave::testing {

// An engine that has opened a disk of its own.
struct Server {
  explicit Server(MemoryFileSystem disk = {})
      : files(std::move(disk)), report(engine.catalog().Open("/state", files)) {}

  MemoryFileSystem files;
  Engine engine{OpenRanks({.devices = "cpu", .threads = 1}).ranks};
  std::vector<Restored> report;
};

inline std::string SummaryOn(MemoryFileSystem disk) {
  Server server(std::move(disk));
  std::string faults;
  for (const Restored& entry : server.report) faults += entry.cause;
  return faults + Summary(server.engine);
}

inline void Put(Engine& engine, const Numbers& x, Stage stage = Stage::kActive) {
  PutFeatures(engine, *engine.catalog().Find("g", stage), "x",
              MakeTensor(DType::kFloat32, x).view());
}

inline void Update(Engine& engine, const VertexId& id, double value) {
  const auto graph = engine.catalog().Find("g");
  const Vertex vertex = graph->Find(id);
  engine.catalog().UpdateFeatures(*graph, "x", {&vertex, 1},
                                  MakeTensor(DType::kFloat32, {value}).view());
}

inline void Keep(Engine& engine, const std::string& set, const std::vector<std::string>& ids,
                 Stage stage = Stage::kActive) {
  PutSet(engine.catalog(), *engine.catalog().Find("g", stage), set, ids);
}

// Every kind of change. The first kFilling leave a graph with all that can be stored.
constexpr size_t kFilling = 5;
inline const std::vector<std::function<void(Engine&)>> kChanges = {
    [](Engine& e) { e.Load("g", ListOf({{"a", "b", "t", 2}, {"b", "c", "u", 3}})); },
    [](Engine& e) { Put(e, {1, 2, 3}); },
    [](Engine& e) { Keep(e, "s", {"c", "a", "c"}); },
    [](Engine& e) { e.ChangeEdges("g", {ListOf({{"c", "d", "t", 4}}), ListOf({{"a", "b"}})}); },
    [](Engine& e) { Update(e, "d", 9); },
    [](Engine& e) {
      hopwave::Aggregate(e.catalog(), *e.catalog().Find("g"),
                         {.aggregation = {"x"}, .store_as = "y"});
    },
    [](Engine& e) { e.catalog().DropFeatures(*e.catalog().Find("g"), "x"); },
    [](Engine& e) { Keep(e, "none", {}); },
    [](Engine& e) { Keep(e, "s", {"d"}); },
    [](Engine& e) { e.catalog().DropVertexSet(*e.catalog().Find("g"), "s"); },
    [](Engine& e) { e.Load("g", ListOf({{"1", "2"}}), {.staged = true}); },
    [](Engine& e) { Put(e, {5, 6}, Stage::kStaged); },
    [](Engine& e) { Keep(e, "s", {"2"}, Stage::kStaged); },
    [](Engine& e) { e.Load("g", ListOf({{"3", "4"}}), {.undirected = true}); },
    [](Engine& e) { Keep(e, "t", {"1", "4", "5"}); },
    [](Engine& e) { e.catalog().Activate("g"); },
    [](Engine& e) { e.Load("g", ListOf({{"5", "6"}}), {.staged = true}); },
    [](Engine& e) { e.catalog().Discard("g"); },
    [](Engine& e) { e.catalog().Remove("g"); },
    [](Engine& e) { e.Load("g", {}); },
};

}  // namespace hopwave::testing
