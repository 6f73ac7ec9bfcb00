find_package(GTest CONFIG REQUIRED)

set(HOPWAVE_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Public graphs with known answers; tests that need them are skipped where it is absent")

add_library(hopwave_test_support INTERFACE)
target_link_libraries(hopwave_test_support INTERFACE hopwave_base GTest::gmock_main)
target_compile_definitions(hopwave_test_support INTERFACE HOPWAVE_DATA_DIR="${HOPWAVE_DATA_DIR}")

# hopwave_test(NAME SOURCES file... LIBRARIES target...) adds a GoogleTest program that CTest runs
# as one test.
function(hopwave_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} hopwave_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  # Test bodies are macro-heavy and never hot: unoptimised, they compile in a third of the time.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

add_subdirectory(base)
add_subdirectory(graph)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
add_subdirectory(tensor)
if(HOPWAVE_HAS_CUDA)
  add_subdirectory(emulator)
endif()
add_subdirectory(engine)
add_subdirectory(service)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME layers_test COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
