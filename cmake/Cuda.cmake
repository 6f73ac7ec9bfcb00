# Looks for nvcc and NCCL. Sets HOPWAVE_HAS_CUDA and, where it is true, two targets:
#   hopwave_cuda_headers   the CUDA and NCCL headers alone, for host code and the emulator
#   hopwave_cuda_runtime   the real libraries

set(HOPWAVE_HAS_CUDA OFF)
if(NOT HOPWAVE_CUDA)
  message(STATUS "Hopwave: HOPWAVE_CUDA is off, so this build has the CPU back end only")
  return()
endif()

find_package(CUDAToolkit 12.4 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "Hopwave: no CUDA toolkit (12.4 or later), so this build has the CPU back end only")
  return()
endif()

find_path(NCCL_INCLUDE_DIR nccl.h HINTS $ENV{NCCL_ROOT}/include ${CUDAToolkit_INCLUDE_DIRS})
find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2
             HINTS $ENV{NCCL_ROOT}/lib ${CUDAToolkit_LIBRARY_DIR})
if(NOT NCCL_INCLUDE_DIR OR NOT NCCL_LIBRARY)
  message(WARNING "Hopwave: found CUDA but not NCCL, so this build has the CPU back end only. "
                  "Install libnccl-dev, or set NCCL_ROOT.")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # Machine code for T4, A100, H100 and, from the toolkit that knows them, B200 and RTX 50. The driver
  # compiles sm_90's PTX for any other.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
  endif()
endif()
enable_language(CUDA)
# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
# Sanitizers do not reach nvcc's code, so their builds take the release's from ccache.
set(CMAKE_CUDA_FLAGS_SANITIZE ${CMAKE_CUDA_FLAGS_RELEASE})

add_library(hopwave_cuda_headers INTERFACE)
target_include_directories(hopwave_cuda_headers SYSTEM INTERFACE
                           ${CUDAToolkit_INCLUDE_DIRS} ${NCCL_INCLUDE_DIR})
find_path(CCCL_INCLUDE_DIR cuda/atomic HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(hopwave_cuda_headers SYSTEM INTERFACE ${CCCL_INCLUDE_DIR})

# The static runtime finds the driver at run time, so the programs start on a host without one.
add_library(hopwave_cuda_runtime INTERFACE)
target_link_libraries(hopwave_cuda_runtime INTERFACE CUDA::cudart_static
                      $<IF:$<BOOL:${SKBUILD}>,hopwave_lazy_nccl,${NCCL_LIBRARY}>)

set(HOPWAVE_HAS_CUDA ON)
message(STATUS "Hopwave: building the CUDA back end with CUDA ${CUDAToolkit_VERSION}")
