// Arrays of edges, and of vertices.

#include "tests/fuzz/reader_checks.h"
#include "tests/graph/binary_files.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {
      MakeSeed(0, {Ints({0, 1, 2, 1, 2, 7}, "2, 3"), Ints({}, "2, 0")}),
      MakeSeed(0, {Npy<int64_t>(">i8", {-1, 5, 1LL << 40, 5, 6, 7}, "3, 2", /*fortran=*/true)}),
      MakeSeed(0, {Npy<uint64_t>("<u8", {1, 2, 3, 4}, "2, 2")}),
      MakeSeed(1,
               {Npy<int16_t>("<i2", {9, 1, 4}), Npy<uint8_t>("|u1", {1, 9, 4, 4, 9, 1}, "3, 2")}),
  };
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzInput input(data, size);
  input.files[0].start.lists_vertices = input.Flag(0);
  CheckReading(input.files, {.format = FileFormat::kNpy});
  return 0;
}

}  // namespace hopwave::testing
