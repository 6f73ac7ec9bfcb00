add_library(hopwave_engine
  catalog.cc
  engine.cc
  graph.cc
  plan.cc
  rank_worker.cc
  scheduler.cc
  search.cc)
target_link_libraries(hopwave_engine PUBLIC hopwave_sharding)
