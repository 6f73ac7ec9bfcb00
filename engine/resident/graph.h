// One version of a graph, as a query sees it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "engine/resident/features.h"
#include "engine/resident/lineage.h"
#include "engine/resident/named.h"
#include "engine/resident/topology.h"
#include "engine/resident/vertex_column.h"
#include "engine/resident/vertex_set.h"

namespace hopwave {

struct Succession;

// What is stored with a graph.
struct Items {
  Named<Features> features;
  Named<const VertexSet> vertex_sets;
  Named<const VertexColumn> vertex_columns;
};

// How a version's changes are being kept in bounds.
struct Upkeep {
  uint64_t log_bytes = 0;
  uint64_t compactions = 0;                         // Since the graph was loaded or restored.
  std::chrono::duration<double> last_compaction{};  // When it ended, since 1970.
  std::chrono::duration<double> last_compaction_time{};
  std::string failure;  // Of the last attempt, if it failed.
};

// A small immutable value. A write makes another, which shares all that it did not change, and a
// query that holds this one keeps what it points to. Only a matrix's rows change in place.
class Graph {
 public:
  Graph(std::string name, std::shared_ptr<const Topology> topology, Items items = {});

  const std::string& name() const { return name_; }
  uint64_t version() const { return version_; }  // See Catalog.
  uint64_t origin() const { return origin_; }    // The load from which edge batches led to this.

  const Topology& topology() const { return *topology_; }
  const std::shared_ptr<const Topology>& shared_topology() const { return topology_; }
  Scheduler& scheduler() const { return topology_->scheduler(); }
  const Ownership& ownership() const { return topology_->ownership(); }
  const EdgeTraits& traits() const { return topology_->traits(); }
  const IdMap& ids() const { return topology_->ids(); }
  const GraphInfo& info() const { return topology_->info(); }
  const Upkeep& upkeep() const { return upkeep_; }
  Lineage& lineage() const { return *lineage_; }
  Turnover turnover() const { return turnover_; }
  const Items& items() const { return items_; }
  const Named<Features>& features() const { return items_.features; }
  const Named<const VertexSet>& vertex_sets() const { return items_.vertex_sets; }
  const Named<const VertexColumn>& vertex_columns() const { return items_.vertex_columns; }

  // Both raise kNotFound. The second adds to `vertices`.
  Vertex Find(const VertexId& id) const;
  void Find(const IdColumn& ids, Array<Vertex>& vertices) const;
  [[noreturn]] void FailUnknown(const VertexId& id) const;

  // For an id that the graph lacks. Raises kInvalidArgument if one of its sets has that name.
  void RefuseNameOfSet(const VertexId& id) const;

 private:
  friend class Catalog;

  std::string name_;
  std::shared_ptr<const Topology> topology_;
  Items items_;
  uint64_t version_ = 0;
  uint64_t origin_;
  Upkeep upkeep_;
  std::shared_ptr<Succession> succession_;
  std::shared_ptr<Lineage> lineage_ = std::make_shared<Lineage>();
  Turnover turnover_;
};

}  // namespace hopwave
