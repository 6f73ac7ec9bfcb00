// Edge lists and vertex lists, with the choice of format and of columns.

#include "tests/fuzz/reader_checks.h"
#include "tests/graph/binary_files.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {
      MakeSeed(0, {"# note\n1 2\n2 30 {}\n", "30\t1\r\n", Gzip("5 6\n")}),
      MakeSeed(0, {"% sym\n1 2\t1\n9223372036854775807 -4 2\n"}),
      MakeSeed(
          0, {"\ufeffTitle,,\n~id,~from,~to,~label,weight\n1,\"Lee, Ann\",\"B \"\"o\",knows,0.5\n",
              "2,é,3.0,,1"}),
      MakeSeed(
          0, {":START_ID(A);:END_ID(A);:TYPE\n", "a;b;c\n", ":TYPE;:END_ID;:START_ID\nc;b;007\n"}),
      MakeSeed(0, {",boss,worker\n0,a,b\n1,b,c\n"}),
      MakeSeed(1, {"3\n1\n2\n", "1 2 0.5\n2 3 1\n"}),
      MakeSeed(1, {"My people\nage,name:ID\n3,New York\n4,b\n", "b\tNew York\n"}),
      MakeSeed(6, {"Staff\nboss,worker\na,b\n", "boss,worker\nb,c\n"}),
      MakeSeed(10, {"a\tlikes\tb\nb\tlikes\tc\n"}),
      MakeSeed(16, {"u v km\n1 2 3\n"}),
  };
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzInput input(data, size);
  input.files[0].start.lists_vertices = input.Flag(0);
  ReadOptions options{.ignore_weights = input.Flag(6), .ignore_types = input.Flag(7)};
  if (input.Flag(1)) options.header = input.Flag(2);
  if (input.Flag(3)) options.columns = {.source = "1", .target = "3", .type = "2"};
  if (input.Flag(4)) options.columns.weight = "km";
  if (input.Flag(5)) options.format = FileFormat::kEdgeList;
  CheckReading(input.files, options);
  return 0;
}

}  // namespace hopwave::testing
