// GraphML files.

#include "tests/fuzz/reader_checks.h"

namespace hopwave::testing {

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {MakeSeed(
      0, {R"(<graphml><key id="w" attr.name="weight" attr.type="double"><default>2</default></key>
<key id="t" for="all" attr.name="type"/><key id="n" attr.name="n" attr.type="long"/>
<graph edgedefault="directed"><node id="a"><data key="n">7</data><graph><node id="1"/></graph></node>
<edge source="a" target="b"><data key="t">x</data><data key="n">1</data></edge></graph></graphml>)"})};
  return StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const FuzzInput input(data, size);
  CheckReading(input.files, {.format = FileFormat::kGraphml, .ignore_weights = input.Flag(0)});
  return 0;
}

}  // namespace hopwave::testing
