add_library(hopwave_kernels
  cpu/bfs/cpu_multi.cc
  cpu/bfs/cpu_search.cc
  cpu/bfs/mark.cc
  cpu/bfs/push.cc
  cpu/bfs/sweep.cc
  cpu/components/cpu_forest.cc
  cpu/cpu_device.cc
  cpu/cpu_merge.cc
  cpu/cpu_neighbors.cc
  cpu/cpu_arcs.cc
  cpu/reduce/copy_rows.cc
  cpu/reduce/group.cc
  cpu/reduce/reduce.cc)
target_link_libraries(hopwave_kernels PUBLIC hopwave_graph hopwave_tensor)
# A fused multiply-add rounds once where others round twice, and results must not depend on the
# machine. nvcc is told the same below.
target_compile_options(hopwave_kernels PRIVATE -ffp-contract=off)
# -O2 leaves a loop of unknown length scalar, and a short loop's speed to where the linker puts it.
target_compile_options(hopwave_kernels PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-falign-loops=32>")
# Its loops over columns are short, and should not trap or become calls to memcpy. No vector crosses
# a call, so their ABI does not matter.
set(vectorize -fno-trapping-math -fno-tree-loop-distribute-patterns)
set_source_files_properties(cpu/reduce/reduce.cc PROPERTIES COMPILE_OPTIONS
  "-Wno-psabi;$<IF:$<CXX_COMPILER_ID:GNU>,${vectorize},-Wno-unknown-pragmas>")

# hopwave_backends is what a program links, after hopwave_engine, to get the real CUDA kernels and
# libraries. The tests can link the same kernels, built against the emulator, in its place.
add_library(hopwave_backends INTERFACE)

if(HOPWAVE_HAS_CUDA)
  target_sources(hopwave_kernels PRIVATE
    cuda/block_pool.cc cuda/copier.cc cuda/cuda_device.cc cuda/status.cc)
  target_link_libraries(hopwave_kernels PRIVATE hopwave_cuda_headers)
  target_compile_definitions(hopwave_kernels PUBLIC HOPWAVE_HAS_CUDA)

  add_library(hopwave_cuda_kernels OBJECT
    cuda/bfs/cuda_multi.cu
    cuda/bfs/cuda_pairs.cu
    cuda/bfs/cuda_search.cu
    cuda/components/cuda_forest.cu
    cuda/cuda_arcs.cu
    cuda/cuda_merge.cu
    cuda/cuda_neighbors.cu
    cuda/reduce/cuda_tensor.cu)
  target_link_libraries(hopwave_cuda_kernels PRIVATE hopwave_base)
  target_compile_options(hopwave_cuda_kernels PRIVATE
                         --fmad=false -lineinfo -Xfatbin=-compress-all -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  if(HOPWAVE_WERROR OR HOPWAVE_SANITIZE)
    target_compile_options(hopwave_cuda_kernels PRIVATE -Werror=all-warnings)
  endif()
  target_sources(hopwave_backends INTERFACE $<TARGET_OBJECTS:hopwave_cuda_kernels>)
  target_link_libraries(hopwave_backends INTERFACE hopwave_cuda_runtime)
endif()
