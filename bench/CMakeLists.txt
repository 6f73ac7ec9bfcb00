add_library(hopwave_verifier verifier.cc)
target_link_libraries(hopwave_verifier PUBLIC hopwave_engine)

add_executable(hopwave-bench bfs_benchmark.cc gap.cc main.cc)
target_link_libraries(hopwave-bench PRIVATE hopwave_verifier hopwave_backends CLI11::CLI11)
