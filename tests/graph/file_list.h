// Files that are held as strings, given to a reader in pieces.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "graph/readers/read_graph.h"

namespace hopwave::testing {

struct File {
  std::string bytes;
  FileStart start = {};
};

inline File Vertices(std::string bytes) { return {std::move(bytes), {"vertices", true}}; }

// In seeded pieces of 1 to `longest` bytes, each gone when the next is asked for. Throws
// std::logic_error at a call that FileSequence does not allow.
class FileList : public FileSequence {
 public:
  FileList(const std::vector<File>& files, uint32_t longest)
      : files_(files), longest_(longest), random_(files.empty() ? 0 : files[0].bytes.size()) {}

  std::optional<FileStart> NextFile() override {
    if (inside_ || ended()) throw std::logic_error("NextFile() was called out of turn");
    if (++asked_ > files_.size()) return std::nullopt;
    inside_ = true;
    rest_ = files_[asked_ - 1].bytes;
    return files_[asked_ - 1].start;
  }

  std::string_view NextBytes() override {
    if (!inside_) throw std::logic_error("NextBytes() was called outside a file");
    const std::string_view bytes = rest_.substr(0, 1 + random_.Below(longest_));
    rest_.remove_prefix(bytes.size());
    inside_ = !bytes.empty();
    piece_ = std::vector<char>(bytes.begin(), bytes.end());
    return {piece_.data(), piece_.size()};
  }

  bool ended() const { return asked_ > files_.size(); }

 private:
  const std::vector<File>& files_;
  uint32_t longest_;
  Random random_;
  size_t asked_ = 0;
  bool inside_ = false;
  std::string_view rest_;
  std::vector<char> piece_;
};

inline ReadResult ReadFiles(const std::vector<File>& files, const ReadOptions& options = {},
                            uint32_t longest = 1 << 16) {
  FileList list(files, longest);
  ReadResult result = ReadGraph(list, options);
  if (!list.ended()) throw std::logic_error("a file was left unread");
  return result;
}

}  // namespace hopwave::testing
