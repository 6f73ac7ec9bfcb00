# Language level, warnings and sanitizers. There is no -march: hot loops pick their instruction
# set at run time (kernels/cpu/dispatch.h).

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

# g++ 12 reports false overlaps inside std::string (GCC bug 105329).
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")
# Hot loops join tests with & to spare a branch, and libstdc++ 12 calls what it has itself deprecated.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical;-Wno-deprecated-declarations>")
if(HOPWAVE_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()

# g++ spends a tenth of a batch's time on collecting its own garbage.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>)

if(HOPWAVE_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${HOPWAVE_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${HOPWAVE_SANITIZE})
  # clang instruments in half of g++'s time, but lacks the macro by which the code learns of it.
  string(REGEX MATCH "address|thread" sanitizer ${HOPWAVE_SANITIZE})
  string(TOUPPER "${sanitizer}" sanitizer)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-D__SANITIZE_${sanitizer}__=1>)
endif()

option(HOPWAVE_FUZZ "Instrument for libFuzzer, and link tests/fuzz; needs clang" OFF)
if(HOPWAVE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
