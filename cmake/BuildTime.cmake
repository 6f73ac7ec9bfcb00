# What keeps builds short. Most of a file's time goes on the headers of gRPC, GoogleTest and the
# standard library, and on their templates, so a target's files are compiled in batches. Names that are
# private to a file must therefore differ within its target.

function(hopwave_set_on_targets property value)
  foreach(target ${ARGN})
    if(TARGET ${target})
      set_property(TARGET ${target} PROPERTY ${property} ${value})
    endif()
  endforeach()
endfunction()

set(batched hopwave_base hopwave_graph hopwave_storage hopwave_sharding hopwave_server hopwave_client
    hopwave hopwave_explorer hopwave_benchmarks hopwave_reference hopwave_call_script
    hopwave_engine_suite engine_test emulated_engine_test emulator_test graph_test service_test)
hopwave_set_on_targets(UNITY_BUILD ${HOPWAVE_UNITY} hopwave_engine ${batched})
hopwave_set_on_targets(UNITY_BUILD_BATCH_SIZE 13 ${batched})

# Each folder of the engine is a batch, so that editing a query compiles that query alone.
set_property(TARGET hopwave_engine PROPERTY UNITY_BUILD_MODE GROUP)
get_target_property(sources hopwave_engine SOURCES)
foreach(source ${sources})
  string(REGEX MATCH "^[a-z_]+/" folder ${source})
  string(REPLACE "/" "_" folder "in_${folder}")
  set_source_files_properties(engine/${source} TARGET_DIRECTORY hopwave_engine
                              PROPERTIES UNITY_GROUP ${folder})
endforeach()

# Where speed counts, these stay apart: a hot loop's inlining should not depend on its batch.
if(NOT HOPWAVE_SANITIZE)
  set_source_files_properties(
    engine/traversal/host_search.cc graph/edge_collector.cc graph/id_interner.cc
    graph/readers/edge_list_reader.cc sharding/csr_builder.cc
    TARGET_DIRECTORY hopwave_engine hopwave_graph hopwave_sharding
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(HOPWAVE_SANITIZE)
  # Optimising the instrumented code around gRPC takes minutes. Only a fuzzer runs enough of it to gain.
  target_compile_options(hopwave_proto PRIVATE -O0)
  if(NOT HOPWAVE_FUZZ)
    foreach(target hopwave_server hopwave_client hopwave_explorer hopwave)
      target_compile_options(${target} PRIVATE -O0)
    endforeach()
  endif()

  # No test runs these, and the release build shows that they compile.
  if(HOPWAVE_TESTS)
    get_property(fuzzers DIRECTORY tests/fuzz PROPERTY BUILDSYSTEM_TARGETS)
  endif()
  hopwave_set_on_targets(EXCLUDE_FROM_ALL ON hopwave_benchmarks hopwave-bench emulated_bench
                         nccl_process ${fuzzers})
endif()
