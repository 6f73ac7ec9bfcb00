// Files' contents, whether they are plain or gzipped.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace hopwave {

// Raises kResourceExhausted where `packed` bytes have unpacked to more than any real graph does.
// Empty lines take time and no memory, so the memory budget alone would not stop such a file.
void CheckExpansion(uint64_t packed, uint64_t unpacked);

class Decompressor {
 public:
  // `bytes` is as FileSequence::NextBytes().
  explicit Decompressor(std::function<std::string_view()> bytes);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  // Call it before each file.
  void StartFile();

  // The file's first `count` bytes, or all of a shorter one. Read() will return them too.
  std::string Peek(size_t count);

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

  std::function<std::string_view()> bytes_;
  std::string peeked_;
  std::string_view piece_;
  bool started_ = false;
  bool ended_ = true;
  bool gzipped_ = false;
  bool inside_member_ = false;
  z_stream stream_{};
  std::string damage_;
  uint64_t packed_ = 0;  // Over all the gzipped files.
  uint64_t unpacked_ = 0;
};

}  // namespace hopwave
