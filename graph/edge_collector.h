// Building an EdgeList from edges in users' ids.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/checkpoint.h"
#include "graph/edge_list.h"
#include "graph/ids.h"

namespace hopwave {

class IdInterner;

// Keeps every edge, in order, loops and repeats included. After an Error it can only be destroyed.
class EdgeCollector {
 public:
  // The vertices are the distinct ids that appear. They are all strings if any one is not an
  // integer. A string must be 1 to kMaxIdBytes bytes of UTF-8.
  EdgeCollector();

  // The vertices are first_id, first_id + 1, ..., and any other id is refused. Raises at once if
  // there are more than kMaxVertices, or than HostBudget() has room for.
  EdgeCollector(uint32_t first_id, uint64_t vertex_count);

  // The vertices are those of a list, as VertexCollector gives them, and any other id is refused.
  explicit EdgeCollector(const IdMap& vertices);

  EdgeCollector(EdgeCollector&&) noexcept;
  EdgeCollector& operator=(EdgeCollector&&) noexcept;
  ~EdgeCollector();

  // Before the first edge.
  void HoldIn(ChunkStore* store) { graph_.chunks = Chunks<Edge>(store); }
  ChunkStore* store() const { return graph_.chunks.store(); }

  // Adds an edge from each from[i] to to[i]. A refusal names it by its index among all so far.
  void Add(const IdColumn& from, const IdColumn& to);

  // Adds one edge. A refusal names only the id, since the caller knows better where it came from.
  void AddEdge(std::string_view from, std::string_view to);
  void AddEdge(int64_t from, int64_t to) {
    const uint64_t from_offset = static_cast<uint64_t>(from) - first_id_;
    const uint64_t to_offset = static_cast<uint64_t>(to) - first_id_;
    const uint64_t larger = std::max(from_offset, to_offset);
    if (larger >= raw_limit_) return AddByNumber(from, to);
    largest_raw_ = std::max(largest_raw_, larger);
    Append({static_cast<uint32_t>(from_offset), static_cast<uint32_t>(to_offset)});
  }

  uint64_t edge_count() const { return edge_count_; }

  // The vertex list that it started from, or null.
  const IdMap* list() const { return listed_ ? &graph_.ids : nullptr; }

  EdgeList Finish(Checkpoint checkpoint = NeverStop) &&;

 private:
  void Append(Edge edge) {
    graph_.chunks.Append(edge);
    ++edge_count_;
  }
  void AddByNumber(const VertexId& from, const VertexId& to);
  uint32_t FindDeclared(const VertexId& id);
  void IndexList();
  void Enqueue(const VertexId& id);
  void NumberQueue();
  void StartInterning();
  void MapThroughTable(Checkpoint checkpoint);
  void MapThroughInterner(Checkpoint checkpoint);

  EdgeList graph_;
  uint64_t edge_count_ = 0;
  bool declared_ = false;
  bool listed_ = false;  // Declared one by one.

  // Ids in [first_id_, first_id_ + raw_limit_) are stored raw, less first_id_. The first id outside
  // closes the range: the edges after the first raw_edge_count_ hold the interner's numbers.
  uint64_t first_id_ = 0;
  uint64_t raw_limit_ = uint64_t{1} << 32;
  uint64_t largest_raw_ = 0;
  uint64_t raw_edge_count_ = 0;
  std::unique_ptr<IdInterner> interner_;

  // The ends of the last few edges wait here, to be numbered as one batch.
  std::vector<VertexId> queue_;
  std::vector<char> queued_text_;  // It never grows while ids point into it.

  // A vertex list of small integers is looked up here, by id. The interner holds any other.
  Array<uint32_t> list_table_;
};

}  // namespace hopwave
