// What callers ask of the engine about a graph's versions, and what they get back.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/columns.h"
#include "graph/edge_list.h"

namespace hopwave {

class Graph;

// A name has at most one version of each. Queries go to the active one unless they ask otherwise.
enum class Stage { kActive, kStaged };

struct LoadOptions {
  bool undirected = false;   // Have each edge run both ways. Without weights, drop repeats.
  bool deduplicate = false;  // Drop repeats.
  bool staged = false;       // Leave the active version serving until this one is activated.
  bool fresh = false;        // Keep none of the name's features and vertex sets.
};

// Each list has ids and type names of its own. The removals come first, so an edge that is in both
// lists is replaced. In an undirected graph either way round names the same edge.
struct EdgeBatch {
  // These have types, weights and columns if and only if the graph has. An id that is new makes a
  // vertex, whose features are zeros. A graph that was loaded without repeats skips those that it
  // has.
  EdgeList add;

  // Each removes every edge with those ends and, if the list has types, that type. Its weight does
  // not matter, and its vertices stay.
  EdgeList remove;

  std::vector<Condition> remove_where;  // Removes the edges that meet them all, if there are any.
  IdMap remove_vertices;                // With their edges. Such a batch has nothing else.
};

struct BatchResult {
  std::shared_ptr<const Graph> graph;  // The new version.
  uint64_t added = 0;
  uint64_t repeats = 0;  // Additions that were skipped.
  uint64_t removed = 0;
  uint64_t missing = 0;  // Removals that matched no edge, or no vertex.
  uint64_t new_vertices = 0;
  uint64_t removed_vertices = 0;
};

// A feature matrix or a vertex set as a write left it, and the version that has it.
template <typename Item>
struct Written {
  std::shared_ptr<Item> item;
  std::shared_ptr<const Graph> graph;
};

// What a staged version is to do to the active one.
struct Staging {
  uint64_t keeps_after = 0;  // It keeps the features and sets whose serials are later than this.
  bool overtaken = false;    // It lacks a batch of edges that the active one has taken.
};

// What became of something that a state directory held.
struct Restored {
  enum class Outcome {
    kServing,
    kDamaged,      // The name's folder was moved to `path`, by this start or an earlier one.
    kLeftInPlace,  // It does not fit, has a newer format, or could not be read.
  };

  std::string name;
  Outcome outcome = Outcome::kServing;
  std::shared_ptr<const Graph> graph;  // Only if it is serving.
  Stage stage = Stage::kActive;
  std::string path;
  std::string cause;        // Unless it is serving.
  uint64_t torn_bytes = 0;  // Of a batch that was never acknowledged, at the end of its log.
};

}  // namespace hopwave
