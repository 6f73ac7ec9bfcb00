#include "storage/id_records.h"

#include <utility>

namespace hopwave {

void WriteIds(RecordWriter& file, const IdMap& ids) {
  const IdArrays& arrays = ids.arrays();
  file.WriteNumbers("ids", {arrays.size, arrays.first});
  file.Write("integers", arrays.integers);
  file.Write("text", arrays.text);
  file.Write("starts", arrays.text_offsets);
  file.Write("sorted", arrays.ascending);
}

IdMap ReadIds(RecordReader& file, bool binary) {
  const auto [size, first] = file.ReadNumbers<2>("ids");
  file.Expect(size <= kMaxVertices && first <= UINT32_MAX, "the ids are out of range");
  IdArrays arrays{.size = static_cast<uint32_t>(size), .first = static_cast<uint32_t>(first)};
  file.Read("integers", arrays.integers);
  file.Read("text", arrays.text);
  file.Read("starts", arrays.text_offsets);
  file.Read("sorted", arrays.ascending);
  return file.Checked([&] { return IdMap::FromArrays(std::move(arrays), binary); });
}

}  // namespace hopwave
