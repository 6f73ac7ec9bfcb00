# Looks for MPI. Sets HOPWAVE_HAS_MPI and, where it is true, the target MPI::MPI_C.

set(HOPWAVE_HAS_MPI OFF)
if(HOPWAVE_MPI)
  find_package(MPI 3.0 QUIET COMPONENTS C)
endif()
if(NOT HOPWAVE_MPI OR NOT MPI_C_FOUND)
  message(STATUS "Hopwave: building without MPI, so a server is one process")
  return()
endif()

# In C++, mpi.h would otherwise add the bindings that MPI 3 dropped.
target_compile_definitions(MPI::MPI_C INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set(HOPWAVE_HAS_MPI ON)
message(STATUS "Hopwave: building --mpi with MPI ${MPI_C_VERSION}")
