#include "graph/readers/npy_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

void CheckNpyDataSize(uint64_t found, uint64_t expected) {
  if (found < expected) {
    Fail(ErrorCode::kInvalidArgument,
         "the file is cut off: its shape takes {} bytes of data, and it has {}; copy or save it "
         "again",
         expected, found);
  }
  if (found > expected) {
    Fail(ErrorCode::kInvalidArgument,
         "the file goes on after its array, perhaps with another; save each to a file of its own");
  }
}

void SwapBytes(Array<char>& data, size_t width) {
  for (char* item = data.data(); item != data.data() + data.size(); item += width) {
    std::reverse(item, item + width);
  }
}

NpyArray ReadNpy(ReadBytes read, std::optional<uint64_t> file_size) {
  uint64_t header_bytes = 0;
  NpyArray array = {.header = ReadNpyHeader([&](std::span<char> out) {
                      header_bytes += out.size();
                      return read(out);
                    })};
  const uint64_t bytes = array.header.DataBytes();
  if (file_size) CheckNpyDataSize(*file_size - header_bytes, bytes);
  if (bytes > HostBudget().limit()) {
    Fail(ErrorCode::kResourceExhausted,
         "the array takes {}, and there is {} of memory; save it in parts", FormatBytes(bytes),
         FormatBytes(HostBudget().limit()));
  }

  array.data.resize(bytes);
  uint64_t found = read(array.data);
  if (char surplus = 0; found == bytes) found += read({&surplus, 1});
  CheckNpyDataSize(found, bytes);
  if (std::exchange(array.header.big_endian, false)) SwapBytes(array.data, array.header.type.bytes);
  return array;
}

NpyArray WidenToInt64(const NpyArray& integers) {
  const auto [kind, width] = integers.header.type;
  const size_t count = integers.data.size() / width;
  const size_t spare_bits = 64 - 8 * width;
  NpyArray wide = {.header = integers.header, .data = Array<char>(count * sizeof(int64_t))};
  wide.header.type = {.kind = 'i', .bytes = sizeof(int64_t)};
  for (size_t i = 0; i < count; ++i) {
    int64_t value = 0;
    std::memcpy(&value, &integers.data[i * width], width);
    if (kind == 'i') {
      value = (value << spare_bits) >> spare_bits;  // Extends the sign.
    } else if (value < 0) {
      Fail(ErrorCode::kInvalidArgument,
           "element {} is {}, which no int64 holds; was a negative number made unsigned?", i,
           static_cast<uint64_t>(value));
    }
    std::memcpy(&wide.data[i * sizeof(value)], &value, sizeof(value));
  }
  return wide;
}

}  // namespace hopwave
