#include "storage/set_file.h"

#include <algorithm>
#include <functional>

#include "storage/id_records.h"

namespace hopwave {

void WriteSet(RecordWriter& file, Array<uint32_t> positions, const IdMap& absent,
              uint32_t positions_now) {
  std::ranges::sort(positions);
  file.Write("members", positions);
  if (absent.size() == 0) return;
  WriteIds(file, absent);
  file.WriteNumbers("among", {positions_now});
}

StoredSet ReadSet(RecordReader& file, uint32_t vertices) {
  StoredSet set;
  Array<uint32_t>& positions = set.positions;
  file.Read("members", positions);
  file.Expect(std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end(),
              "the members are repeated, or out of order");
  file.Expect(positions.empty() || positions.back() < vertices, "a member names no vertex");
  if (!file.at_end()) set.absent = ReadIds(file);
  if (file.format() >= 4 && set.absent.size() > 0)
    set.positions_then = file.ReadNumbers<1>("among").front();
  file.Expect(file.at_end(), "something follows the members");
  return set;
}

}  // namespace hopwave
