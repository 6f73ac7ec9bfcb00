// A named set of vertices that is stored with a graph.
#pragma once

#include <span>
#include <string_view>

#include "base/memory.h"
#include "graph/id_interner.h"
#include "kernels/walk/edges.h"

namespace hopwave {

class Topology;

class VertexSet {
 public:
  // In any order, and with any repeats.
  explicit VertexSet(Array<Vertex> vertices, const IdMap& absent = {});

  // Ascending and distinct.
  std::span<const Vertex> vertices() const { return vertices_; }

  // The members that the graph lacks. Each counts again in a version that has it.
  const IdMap& absent() const { return absent_; }

  [[noreturn]] static void FailUnknown(std::string_view name);

  uint64_t serial = 0;  // As in Features.

 private:
  Array<Vertex> vertices_;
  IdMap absent_;
  Charge bookkeeping_{1024};
};

// Makes a set for one topology.
class SetBuilder {
 public:
  explicit SetBuilder(const Topology& topology, Array<Vertex> vertices = {})
      : topology_(topology), vertices_(std::move(vertices)) {}

  // Returns whether the graph has it. Raises kInvalidArgument for what can be no id.
  bool Add(const VertexId& id);
  void AddAll(const IdMap& ids);

  VertexSet Finish() &&;

 private:
  const Topology& topology_;
  Array<Vertex> vertices_;
  IdInterner absent_;
};

// Makes `vertices` ascending and distinct.
void SortDistinct(Array<Vertex>& vertices);

}  // namespace hopwave
