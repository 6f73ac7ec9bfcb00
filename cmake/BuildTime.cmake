# What keeps builds short. Most of a file's time goes on the headers of gRPC, GoogleTest, CUB and the
# standard library, and on their templates, so a target's files are compiled in batches. Names that are
# private to a file must therefore differ within its target, which scripts/lint checks.

function(hopwave_set_on_targets property value)
  foreach(target ${ARGN})
    if(TARGET ${target})
      set_property(TARGET ${target} PROPERTY ${property} ${value})
    endif()
  endforeach()
endfunction()

function(hopwave_targets_under folder result)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  get_property(subfolders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(subfolder ${subfolders})
    hopwave_targets_under(${subfolder} below)
    list(APPEND targets ${below})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

hopwave_targets_under(${PROJECT_SOURCE_DIR} batched)
list(REMOVE_ITEM batched hopwave_proto)
if(NOT HOPWAVE_BATCH EQUAL 1)
  hopwave_set_on_targets(UNITY_BUILD ON ${batched})
  hopwave_set_on_targets(UNITY_BUILD_BATCH_SIZE ${HOPWAVE_BATCH} ${batched})
endif()

# protoc repeats its private names, so its files share only their headers.
target_precompile_headers(hopwave_proto PRIVATE <google/protobuf/generated_message_reflection.h>
                          <google/protobuf/message.h> <google/protobuf/wire_format.h>)

# Where speed counts, these stay apart: a hot loop's inlining should not depend on its batch.
if(NOT HOPWAVE_BATCH EQUAL 0)
  set_source_files_properties(
    engine/traversal/host_search.cc graph/edge_collector.cc graph/id_interner.cc
    graph/readers/edge_list_reader.cc sharding/csr_builder.cc
    kernels/cpu/bfs/cpu_multi.cc kernels/cpu/bfs/mark.cc kernels/cpu/bfs/push.cc
    kernels/cpu/bfs/sweep.cc kernels/cpu/components/cpu_forest.cc
    TARGET_DIRECTORY hopwave_engine hopwave_graph hopwave_kernels hopwave_sharding
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

# CMake batches no CUDA before 3.31. With no generated file, all presets share the result in ccache.
if(HOPWAVE_HAS_CUDA AND NOT HOPWAVE_BATCH EQUAL 1)
  get_target_property(others hopwave_cuda_kernels SOURCES)
  list(POP_BACK others last)
  list(TRANSFORM others PREPEND --pre-include=kernels/)
  set_property(TARGET hopwave_cuda_kernels PROPERTY SOURCES ${last})
  target_compile_options(hopwave_cuda_kernels PRIVATE ${others})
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
  hopwave_set_on_targets(EXCLUDE_FROM_ALL ON hopwave_benchmarks hopwave-bench emulated_bench
                         hopwave_lazy_nccl nccl_process)
endif()
