add_library(hopwave_engine
  aggregate.cc
  bfs.cc
  catalog.cc
  edge_batch.cc
  engine.cc
  estimate.cc
  features.cc
  graph.cc
  graph_store.cc
  hop.cc
  in_edge_index.cc
  names.cc
  neighborhood.cc
  plan.cc
  rank_tensors.cc
  rank_worker.cc
  resident_rows.cc
  scatter.cc
  scheduler.cc
  search.cc
  update_lock.cc
  vertex_set.cc)
target_link_libraries(hopwave_engine PUBLIC hopwave_sharding hopwave_storage absl::flat_hash_map
                      PRIVATE absl::cleanup)
