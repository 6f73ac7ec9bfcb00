add_library(hopwave_sharding
  csr_builder.cc
  frontier_merge.cc
  host_csr.cc
  host_shard.cc
  metered_communicator.cc
  neighborhood_order.cc
  numbering.cc
  overlay_csr.cc
  peer_rows.cc
  process_group.cc
  radix_sort.cc
  rank.cc
  row_blocks.cc
  row_heads.cc
  row_mover.cc
  shard.cc
  thread_communicator.cc)
target_link_libraries(hopwave_sharding PUBLIC hopwave_kernels)

if(HOPWAVE_HAS_CUDA)
  target_sources(hopwave_sharding PRIVATE nccl/gpu_ranks.cc nccl/nccl_communicator.cc)
  target_link_libraries(hopwave_sharding PRIVATE hopwave_cuda_headers)
  add_library(hopwave_lazy_nccl nccl/lazy_nccl.cc)
  target_link_libraries(hopwave_lazy_nccl PRIVATE hopwave_base hopwave_cuda_headers ${CMAKE_DL_LIBS})
else()
  target_sources(hopwave_sharding PRIVATE no_gpu_ranks.cc)
endif()

if(HOPWAVE_HAS_MPI)
  target_sources(hopwave_sharding PRIVATE mpi/heartbeat.cc mpi/mpi_group.cc mpi/mpi_library.cc)
  target_link_libraries(hopwave_sharding PRIVATE MPI::MPI_C)
else()
  target_sources(hopwave_sharding PRIVATE no_mpi.cc)
endif()

# A hub's record is copied with each change, by a loop whose length -O2 does not know.
target_compile_options(hopwave_sharding PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
