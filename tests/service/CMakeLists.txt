hopwave_test(service_test
  SOURCES client_test.cc command_test.cc path_client_test.cc programs.cc protocol_test.cc
          server_test.cc sharing_test.cc tensor_client_test.cc tensor_command_test.cc
          traversal_client_test.cc traversal_command_test.cc versions_test.cc walk_through_test.cc
  LIBRARIES hopwave_client hopwave_proto nlohmann_json::nlohmann_json)
target_compile_definitions(service_test PRIVATE
                           HOPWAVE_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
add_dependencies(service_test hopwave hopwave-server)
# By default TSan sleeps for a second as each of the hundreds of commands exits.
set_tests_properties(service_test PROPERTIES COST 2
  ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp:atexit_sleep_ms=0)

if(HOPWAVE_HAS_CUDA)
  add_executable(emulated_server emulated_server.cc)
  target_link_libraries(emulated_server PRIVATE hopwave_server hopwave_emulated_kernels)
  target_link_options(emulated_server PRIVATE LINKER:--wrap=cudaStreamQuery)
  add_executable(emulated_bench)
  target_link_libraries(emulated_bench PRIVATE hopwave_benchmarks hopwave_emulated_kernels)
  set_target_properties(emulated_server emulated_bench PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
endif()
