# hopwave_fuzzer(NAME LIBRARY...) adds NAME_fuzzer.cc. It is a program in the build that scripts/fuzz
# makes. In any other the target `fuzzers` only compiles it, so that it cannot rot.
function(hopwave_fuzzer name)
  if(HOPWAVE_FUZZ)
    add_executable(${name}_fuzzer ${name}_fuzzer.cc)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cc)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

# The checks are neither hot nor the code whose coverage should guide the search.
add_compile_options($<IF:$<BOOL:${HOPWAVE_FUZZ}>,-fno-sanitize=fuzzer-no-link,-O0>)

add_custom_target(fuzzers)
add_library(hopwave_reader_checks reader_checks.cc)
target_link_libraries(hopwave_reader_checks PUBLIC hopwave_graph absl::strings ZLIB::ZLIB)

foreach(reader dimacs edge_list graphml matrix_market metis npy npz)
  hopwave_fuzzer(${reader} hopwave_reader_checks)
endforeach()
hopwave_fuzzer(query_text hopwave_reader_checks hopwave_engine)
hopwave_fuzzer(snapshot hopwave_engine hopwave_backends hopwave_memory_file_system)

add_library(hopwave_call_script call_mutator.cc call_script.cc call_seeds.cc)
target_link_libraries(hopwave_call_script PUBLIC hopwave_proto PRIVATE absl::strings)
hopwave_fuzzer(request hopwave_call_script hopwave_server hopwave_backends)
target_compile_definitions(request_fuzzer PRIVATE
                           HOPWAVE_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
