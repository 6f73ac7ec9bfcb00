# The CUDA and NCCL emulator (docs/emulator.md). Link hopwave_emulator in place of
# hopwave_cuda_runtime.

find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(hopwave_emulator STATIC
            cuda_api.cc fault.cc fiber.cc grid.cc machine.cc meeting.cc memory.cc nccl_api.cc
            races.cc reduction.cc stream.cc)
target_link_libraries(hopwave_emulator PUBLIC hopwave_base hopwave_cuda_headers
                      PRIVATE Boost::context ${CMAKE_DL_LIBS})
target_compile_options(hopwave_emulator PRIVATE -O2)
if(NOT HOPWAVE_SANITIZE)
  target_sources(hopwave_emulator PRIVATE race_hooks.cc)
  target_compile_definitions(hopwave_emulator PRIVATE HOPWAVE_EMULATOR_RACE_HOOKS)
elseif(HOPWAVE_SANITIZE MATCHES thread)
  # TSan's record of the call stack would not survive fibers that move between threads.
  target_compile_options(hopwave_emulator PRIVATE -fno-sanitize=thread)
  target_compile_definitions(hopwave_emulator PRIVATE HOPWAVE_EMULATOR_TSAN)
endif()

# hopwave_emulate_kernels(TARGET file.cu...) adds an OBJECT library of the files, compiled as C++
# against the shadow headers. A file's language is set for the whole calling folder, so a target
# that gives the same files to nvcc must be in another.
function(hopwave_emulate_kernels target)
  add_library(${target} OBJECT ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  target_include_directories(${target} BEFORE PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shadow)
  target_link_libraries(${target} PUBLIC hopwave_emulator hopwave_base)
  # -g1 gives reports their line numbers, and g++ does not know `#pragma unroll`.
  target_compile_options(${target} PRIVATE -g1 -Wno-unknown-pragmas)
  if(NOT HOPWAVE_SANITIZE)
    # Not a link option: race_hooks.cc takes the place of libtsan.
    target_compile_options(${target} PRIVATE -O2 -fsanitize=thread)
  elseif(HOPWAVE_SANITIZE MATCHES thread)
    target_compile_options(${target} PRIVATE -O2 -fno-sanitize=thread)
  endif()
endfunction()

add_subdirectory(tests)
