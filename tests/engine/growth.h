// How much the emulator's counters grow in some work.
#pragma once

#include <chrono>
#include <string>

#include "tests/emulator/emulator.h"
#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"

namespace hopwave::testing {

using emulator::Counters;

class Growth {
 public:
  template <typename Work>
  explicit Growth(Work run) : before_(emulator::ReadCounters()) {
    run();
    after_ = emulator::ReadCounters();
  }

  uint64_t operator[](uint64_t Counters::* counter) const {
    return after_.*counter - before_.*counter;
  }
  uint64_t allocations() const {
    return (*this)[&Counters::device_allocations] + (*this)[&Counters::pinned_allocations];
  }
  uint64_t nccl_calls() const {
    return (*this)[&Counters::all_reduces] + (*this)[&Counters::all_gathers] +
           (*this)[&Counters::sends];
  }
  uint64_t input_bytes(size_t device) const {
    return after_.input_bytes.at(device) - before_.input_bytes.at(device);
  }

 private:
  Counters before_;
  Counters after_;
};

// A search with parents from the first edge's tail, after another like it. An emulated level takes
// longer than a turn, so all are given one.
struct WarmSearch {
  WarmSearch(const std::string& devices, Tuning tuning, const TestGraph& plain) {
    tuning.turn = std::chrono::hours(1);
    Engine engine = OpenEngine(devices, tuning);
    Loaded graph(engine, plain);
    const Query query{{plain.edges.front().from}};
    graph.Bfs(query);
    growth = Growth([&] { fault = graph.FaultIn(query); });
    work = graph.search().work;
  }

  uint64_t operator[](uint64_t Counters::* counter) const { return growth[counter]; }
  uint64_t levels() const { return work.push_levels + work.pull_levels; }

  Growth growth{[] {}};
  std::string fault;
  SearchWork work;
};

}  // namespace hopwave::testing
