add_library(hopwave_verifier plain_graph.cc verifier.cc)
target_link_libraries(hopwave_verifier PUBLIC hopwave_engine)

# The tests also link it to the emulator.
add_library(hopwave_benchmarks OBJECT
  bandwidth_benchmark.cc batch_benchmark.cc bfs_benchmark.cc hops_benchmark.cc
  main.cc reach_benchmark.cc rpc_benchmark.cc sample_benchmark.cc served_graph.cc subject.cc
  tune_benchmark.cc values_benchmark.cc)
target_link_libraries(hopwave_benchmarks PUBLIC
  hopwave_verifier hopwave_client hopwave_proto CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(hopwave-bench)
target_link_libraries(hopwave-bench PRIVATE hopwave_benchmarks hopwave_backends)
