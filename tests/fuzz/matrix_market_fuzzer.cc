// Matrix Market files, whole and in parts.

#include "tests/fuzz/reader_checks.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  const std::vector<std::string> seeds = {
      MakeSeed(0, {banner + "pattern general\n% note\n4 4 3\n1 2\n2 3\n", "4 1\n"}),
      MakeSeed(0, {banner + "real skew-symmetric\r\n3 3 2\r\n2 1 .5\r\n3 1 1D-3"}),
      MakeSeed(1, {banner + "complex hermitian\n2 2 1\n2 1 1 -1\n"}),
      MakeSeed(0, {banner + "integer symmetric\n2 2 1\n2 1 7\n",
                   banner + "integer symmetric\n2 2 1\n1 1 0\n"}),
  };
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const FuzzInput input(data, size);
  CheckReading(input.files, {.format = FileFormat::kMatrixMarket, .ignore_weights = input.Flag(0)});
  return 0;
}

}  // namespace hopwave::testing
