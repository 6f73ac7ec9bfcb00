#include "graph/readers/line_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/other_formats.h"

namespace hopwave {
namespace {

constexpr size_t kFirstBufferBytes = 1024;
constexpr size_t kSlack = 1 + sizeof(uint64_t);  // A last ending, and what ahead() promises.
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

std::string_view TakeLine(std::string_view& lines) {
  const size_t length =
      std::ranges::find_if(lines, [](char c) { return IsLineEnd(c); }) - lines.begin();
  std::string_view line = lines.substr(0, length);
  lines.remove_prefix(length);
  lines.remove_prefix(lines.starts_with("\r\n") ? 2 : 1);
  // Not only on the first line: files that were joined with cat have one a part.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

LineReader::LineReader(Decompressor& input, std::function<void()> checkpoint)
    : input_(input), checkpoint_(std::move(checkpoint)), buffer_(kFirstBufferBytes + kSlack) {}

void LineReader::StartFile() {
  after_cr_ = false;
  number_ = 0;
}

bool LineReader::Load() {
  if (!ahead_.empty()) return true;
  ++number_;  // What goes wrong now is about the line to come.
  while (ahead_.empty() && Refill()) checkpoint_();
  --number_;
  return !ahead_.empty();
}

std::optional<std::string_view> LineReader::Next() {
  if (!Load()) return std::nullopt;
  ++number_;
  return TakeLine(ahead_);
}

// A small file does not pay for the whole buffer.
size_t LineReader::ReadFrom(size_t start) {
  size_t end = start;
  while (true) {
    const size_t room = buffer_.size() - kSlack;
    end += input_.Read({buffer_.data() + end, room - end});
    if (end < room || room == full_) return end - start;
    buffer_.resize(std::min(8 * room, full_) + kSlack);
  }
}

bool LineReader::Refill() {
  size_t size = unfinished_.size();
  if (size > longest_) {
    Fail(ErrorCode::kInvalidArgument,
         "the line is longer than {}; give the graph as an edge list, with one edge a line",
         FormatBytes(longest_));
  }
  if (size > 0) std::memmove(buffer_.data(), unfinished_.data(), size);
  if (size == full_) {
    full_ = longest_ + 1;
    buffer_.resize(full_ + kSlack);
  }
  const size_t count = ReadFrom(size);
  size += count;
  if (size == 0) return false;
  if (count == 0) buffer_[size++] = '\n';
  std::memset(&buffer_[size], 0, sizeof(uint64_t));

  std::string_view text(buffer_.data(), size);
  if (number_ == 1) RefuseBinary(text);
  if (after_cr_ && text.starts_with('\n')) text.remove_prefix(1);
  after_cr_ = text.ends_with('\r');
  ahead_ = text.substr(0, text.find_last_of("\r\n") + 1);
  unfinished_ = text.substr(ahead_.size());
  return true;
}

}  // namespace hopwave
