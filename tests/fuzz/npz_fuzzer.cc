// SciPy's archives. A checksum stops nearly every change to a member, so an input may also be a
// list of names and members, which is zipped first.

#include "tests/fuzz/reader_checks.h"
#include "tests/graph/binary_files.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  std::vector<std::string> seeds;
  for (const char* form : {"csr", "csc", "coo"}) {
    const Members members = SparseMatrix(form);
    seeds.push_back(MakeSeed(0, {Zip(members), Zip(members, {.deflated = true, .zip64 = true})}));
    std::vector<std::string> loose;
    for (const auto& [name, contents] : members) loose.insert(loose.end(), {name, contents});
    seeds.push_back(MakeSeed(1, loose));
    loose.insert(loose.end(), {"coords.npy", Ints({0, 0, 2, 1, 2, 0}, "2, 3")});
    seeds.push_back(MakeSeed(1, loose));
  }
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzInput input(data, size);
  if (input.Flag(0)) {
    Members members;
    for (size_t i = 0; i + 1 < input.files.size(); i += 2) {
      members.emplace_back(input.files[i].bytes, input.files[i + 1].bytes);
    }
    input.files = {{Zip(members, {.zip64 = input.Flag(1)})}};
  }
  CheckReading(input.files, {.format = FileFormat::kNpz, .ignore_weights = input.Flag(2)});
  return 0;
}

}  // namespace hopwave::testing
