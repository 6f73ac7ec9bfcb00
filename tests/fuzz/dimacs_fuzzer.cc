// DIMACS shortest-path files, whole and in parts.

#include "tests/fuzz/reader_checks.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {
      MakeSeed(0, {"c note\np sp 4 3\na 2 1 9\n", "a 3 3 0\r\na 4 1 1e3"}),
      MakeSeed(1, {"p sp 2 1\na 1 2 3\n", "p sp 2 1\na 2 1 3\n"}),
  };
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const FuzzInput input(data, size);
  CheckReading(input.files, {.format = FileFormat::kDimacs, .ignore_weights = input.Flag(0)});
  return 0;
}

}  // namespace hopwave::testing
