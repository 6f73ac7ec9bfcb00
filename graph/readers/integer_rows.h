// The fast path of the text readers: rows that are just two plain integers.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "graph/edge_collector.h"
#include "graph/readers/line_reader.h"

namespace hopwave {

// Reads 1 to 18 digits with no needless leading zero, eight at a time. Returns what follows them,
// or null. Eight bytes at `text` must be readable.
inline const char* ScanPlainInteger(const char* text, int64_t& value) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t digits = 0;
  std::memcpy(&digits, text, sizeof(digits));
  digits ^= '0' * kEachByte;
  const uint64_t above_nine = ((digits + (0x80 - 10) * kEachByte) | digits) & (0x80 * kEachByte);
  int length = std::countr_zero(above_nine) / 8;
  if (length == 0 || (*text == '0' && length > 1)) return nullptr;

  // Neighbouring groups of 1, 2 and then 4 digits merge in one multiplication each.
  digits <<= 64 - 8 * length;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  value = static_cast<uint32_t>(digits * 10000 + (digits >> 32));
  if (length == 8) {
    for (; text[length] >= '0' && text[length] <= '9'; ++length) {
      if (length == 18) return nullptr;
      value = value * 10 + (text[length] - '0');
    }
  }
  return text + length;
}

// Adds the rows at the front of lines.ahead() that are "integer separator integer", perhaps with
// further unquoted columns, until `edges` holds `most`. It stops at any other row, which is the
// general path's to read or refuse. A space as `separator` stands for a tab too.
inline void TakeIntegerRows(LineReader& lines, char separator, EdgeCollector& edges,
                            uint64_t most = UINT64_MAX) {
  const char alias = separator == ' ' ? '\t' : separator;
  const auto separates = [&](char c) { return c == separator || c == alias; };
  const char* next = lines.ahead().data();
  const char* const end = next + lines.ahead().size();
  while (next != end && edges.edge_count() < most) {
    int64_t from = 0;
    int64_t to = 0;
    next = ScanPlainInteger(next, from);
    if (next == nullptr || !separates(*next)) return;
    ++next;
    while (*next == ' ') ++next;
    next = ScanPlainInteger(next, to);
    if (next == nullptr) return;
    if (separates(*next)) {
      while (!IsLineEnd(*next) && *next != '"') ++next;
    }
    if (!IsLineEnd(*next)) return;
    next += next[0] == '\r' && next + 1 != end && next[1] == '\n' ? 2 : 1;
    lines.Skip(next);
    edges.AddEdge(from, to);
  }
}

}  // namespace hopwave
