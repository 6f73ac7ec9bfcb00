add_library(hopwave_memory_file_system ../storage/memory_file_system.cc)
target_link_libraries(hopwave_memory_file_system PUBLIC hopwave_storage)
target_compile_definitions(hopwave_memory_file_system PUBLIC
                           HOPWAVE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/storage/fixtures")

# Graphs and the serial reference, built with optimisation.
add_library(hopwave_reference
  faults.cc graphs.cc loaded.cc model.cc random_queries.cc reference.cc setups.cc
  tensor_reference.cc thread_processes.cc)
target_link_libraries(hopwave_reference PUBLIC hopwave_engine hopwave_memory_file_system)

# One suite, compiled once, runs on real devices and on emulated GPUs.
add_library(hopwave_engine_suite OBJECT
  aggregate_test.cc batch_test.cc components_test.cc filter_test.cc host_path_test.cc index_test.cc
  overlay_test.cc reach_test.cc scatter_test.cc search_batch_test.cc search_test.cc)
target_link_libraries(hopwave_engine_suite PUBLIC hopwave_reference hopwave_test_support)
target_compile_options(hopwave_engine_suite PRIVATE -O0)

add_library(hopwave_contract OBJECT communicator_test.cc)
target_link_libraries(hopwave_contract PUBLIC hopwave_engine hopwave_test_support)
target_compile_options(hopwave_contract PRIVATE -O1)

hopwave_test(engine_test
  SOURCES change_log_test.cc damage_test.cc durability_test.cc engine_test.cc host_index_test.cc
          shared_level_test.cc version_test.cc word_steps_test.cc
  LIBRARIES hopwave_contract hopwave_engine_suite hopwave_verifier hopwave_backends)
set_tests_properties(engine_test PROPERTIES COST 1)
if(NOT HOPWAVE_SANITIZE STREQUAL thread)  # It replaces operator new, as TSan does.
  target_sources(engine_test PRIVATE work_test.cc)
endif()

if(HOPWAVE_HAS_MPI)
  # tests/python/test_mpi.py launches it.
  add_executable(mpi_test mpi_test.cc)
  target_link_libraries(mpi_test PRIVATE hopwave_contract hopwave_backends)
  target_compile_options(mpi_test PRIVATE -O0)
  set_target_properties(mpi_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
endif()

if(HOPWAVE_HAS_CUDA)
  add_library(hopwave_nccl_rank OBJECT nccl_rank.cc)
  target_link_libraries(hopwave_nccl_rank PUBLIC hopwave_reference hopwave_cuda_headers)

  # Needs a GPU, and so is run by gpu-check alone.
  add_executable(nccl_process nccl_process.cc)
  target_link_libraries(nccl_process PRIVATE hopwave_nccl_rank hopwave_backends)
  set_target_properties(nccl_process PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

  get_target_property(kernels hopwave_cuda_kernels SOURCES)
  list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
  hopwave_emulate_kernels(hopwave_emulated_kernels ${kernels})
  hopwave_test(emulated_engine_test
    SOURCES emulated_test.cc every_count_test.cc failure_test.cc gpu_work_test.cc
    LIBRARIES hopwave_contract hopwave_engine_suite hopwave_nccl_rank hopwave_verifier
              hopwave_emulated_kernels)
  set_tests_properties(emulated_engine_test PROPERTIES COST 3)  # The longest start first.
  target_link_options(emulated_engine_test PRIVATE
    LINKER:--wrap=ncclAllReduce LINKER:--wrap=_ZN7hopwave12AllocateHostEm)
endif()
