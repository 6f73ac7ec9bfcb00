add_library(hopwave_engine
  aggregate.cc
  bfs.cc
  engine.cc
  features.cc
  graph.cc
  hop.cc
  in_edge_index.cc
  names.cc
  neighborhood.cc
  plan.cc
  rank_tensors.cc
  rank_worker.cc
  scatter.cc
  scheduler.cc
  search.cc
  update_lock.cc)
target_link_libraries(hopwave_engine PUBLIC hopwave_sharding absl::flat_hash_map PRIVATE absl::cleanup)
