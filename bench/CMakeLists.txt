add_library(hopwave_verifier plain_graph.cc verifier.cc)
target_link_libraries(hopwave_verifier PUBLIC hopwave_engine)

add_executable(hopwave-bench
  bandwidth_benchmark.cc batch_benchmark.cc bfs_benchmark.cc health_check.cc hops_benchmark.cc
  main.cc reach_benchmark.cc rpc_benchmark.cc served_graph.cc subject.cc tune_benchmark.cc)
target_link_libraries(hopwave-bench PRIVATE
  hopwave_verifier hopwave_backends hopwave_client hopwave_proto CLI11::CLI11)
