#include "storage/set_file.h"

#include <algorithm>
#include <functional>

namespace hopwave {

void WriteSet(RecordWriter& file, Array<uint32_t> positions) {
  std::ranges::sort(positions);
  file.Write("members", positions);
}

Array<uint32_t> ReadSet(RecordReader& file, uint32_t vertices) {
  Array<uint32_t> positions;
  file.Read("members", positions);
  file.Expect(std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end(),
              "the members are repeated, or out of order");
  file.Expect(positions.empty() || positions.back() < vertices, "a member names no vertex");
  file.Expect(file.at_end(), "something follows the members");
  return positions;
}

}  // namespace hopwave
