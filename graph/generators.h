// Synthetic graphs, each a pure function of its spec.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "graph/edge_list.h"

namespace hopwave {

struct GeneratorSpec {
  enum class Kind {
    kKronecker,  // 2^size vertices, 16 edges each: Graph500's parameters, and shuffled ids.
    kUniform,    // 2^size vertices, 16 edges each, with both ends uniform.
    kRoad,       // A size x size grid, numbered by rows, with 30% of its edges dropped.
  };

  Kind kind;
  uint32_t size;  // In the range that ParseGeneratorSpec() accepts.
  uint64_t seed = 1;
};

// Whether `text` starts with "kronecker:", "uniform:" or "road:".
bool NamesGenerator(std::string_view text);

// Parses "kronecker:22". Raises kInvalidArgument with the allowed forms and ranges.
GeneratorSpec ParseGeneratorSpec(std::string_view text, uint64_t seed = 1);

// Ids are below this, though some may be in no edge.
uint64_t VertexCount(const GeneratorSpec& spec);

uint64_t ChunkCount(const GeneratorSpec& spec);

// Calls `sink` ChunkCount() times, in order and on the calling thread, with at most
// kEntriesPerChunk edges whose ends are ids. Uses every core and constant memory. `sink` may throw.
void Generate(const GeneratorSpec& spec, absl::FunctionRef<void(std::span<const Edge>)> sink);

// The graph that reading the generated file gives: its vertices are the ids that appear.
EdgeList GenerateEdgeList(const GeneratorSpec& spec);

}  // namespace hopwave
