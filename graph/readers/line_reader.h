// A file's lines, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/memory.h"
#include "graph/readers/decompressor.h"

namespace hopwave {

inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

constexpr bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

// Removes the first line from `lines`, which must end with LF or CR, and returns it without its
// ending or a byte-order mark.
std::string_view TakeLine(std::string_view& lines);

// Lines end with LF, CRLF, CR or the end of the file. Raises for input that is not text, and for a
// line that is too long. Its views last until the next call of Load() or Next().
class LineReader {
 public:
  // `input` must outlive this object. `checkpoint` is as a Checkpoint.
  LineReader(Decompressor& input, std::function<void()> checkpoint);

  // Call it before each file.
  void StartFile();

  // Raises the limit on a line from kMaxLineBytes. Only a longer line costs more memory.
  void AllowLinesOf(size_t bytes) { longest_ = bytes; }

  // Makes ahead() non-empty, or returns false at the end of the file.
  bool Load();

  // The whole lines that are in memory and not yet taken, endings included. Eight more bytes after
  // them are readable.
  std::string_view ahead() const { return ahead_; }

  std::optional<std::string_view> Next();

  // Takes the first line of ahead(), whose ending the caller found just before `end`.
  void Skip(const char* end) {
    ahead_.remove_prefix(end - ahead_.data());
    ++number_;
  }

  // The last line that was taken, from 1.
  uint64_t number() const { return number_; }

 private:
  size_t ReadFrom(size_t start);
  bool Refill();

  Decompressor& input_;
  std::function<void()> checkpoint_;
  size_t longest_ = kMaxLineBytes;
  // Just a line and its ending, so that a longer one shows as a full buffer with no ending.
  size_t full_ = kMaxLineBytes + 1;
  Array<char> buffer_;
  std::string_view ahead_;
  std::string_view unfinished_;  // What follows the last whole line in the buffer.
  bool after_cr_ = false;
  uint64_t number_ = 0;
};

}  // namespace hopwave
