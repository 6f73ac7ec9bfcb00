// A file's contents, whether it is plain or gzipped.
#pragma once

#include <zlib.h>

#include <span>
#include <string>
#include <string_view>

#include "graph/readers/read_graph.h"

namespace hopwave {

class Decompressor {
 public:
  // `bytes` must outlive this object.
  explicit Decompressor(ByteSource bytes);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  // Fills `out` as far as the contents go, and returns the count: 0 at the end. Where the gzip
  // stream is cut off or corrupt, it first returns all that comes before, and then raises.
  size_t Read(std::span<char> out);

  // Reads a bounded way further, and returns what is wrong with the gzip stream, or nothing.
  // Corruption makes nonsense of rows long before a checksum shows it.
  std::string FindDamage();

 private:
  size_t Fill(std::span<char> out);
  bool NextPiece();
  size_t Inflate(std::span<char> out);

  ByteSource bytes_;
  std::string_view piece_;
  bool started_ = false;
  bool ended_ = false;
  bool gzipped_ = false;
  bool inside_member_ = false;
  z_stream stream_{};
  std::string damage_;
};

}  // namespace hopwave
