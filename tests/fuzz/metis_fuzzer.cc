// METIS files, whole and in parts.

#include "tests/fuzz/reader_checks.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {
      MakeSeed(0, {"% note\n5 2\n3\n\n", "1 4\n3\n\n"}),
      MakeSeed(0, {"2 1 1\r\n2 .5\r\n1 0.5"}),
      MakeSeed(1, {"3 1 111 2\n9 9 9 3 7\n9 9 9\n9 9 9 1 7\n"}),
      MakeSeed(0, {"2 2\n1 2\n1\n", "2 0\n\n\n"}),
  };
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const FuzzInput input(data, size);
  CheckReading(input.files, {.format = FileFormat::kMetis, .ignore_weights = input.Flag(0)});
  return 0;
}

}  // namespace hopwave::testing
