add_library(hopwave_graph
  csr_collector.cc
  edge_collector.cc
  generators.cc
  id_interner.cc
  id_map.cc)
target_link_libraries(hopwave_graph PUBLIC hopwave_base
                      PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings ZLIB::ZLIB)
