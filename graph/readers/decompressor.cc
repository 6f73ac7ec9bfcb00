#include "graph/readers/decompressor.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr size_t kLongestStep = size_t{1} << 20;  // zlib counts in 32 bits.
constexpr int kDamageSearchSteps = 4096;
constexpr uint64_t kFreeUnpackedBytes = uint64_t{32} << 20;
constexpr uint64_t kMostExpansion = 100;

}  // namespace

void CheckExpansion(uint64_t packed, uint64_t unpacked) {
  if (unpacked <= kFreeUnpackedBytes + kMostExpansion * packed) return;
  Fail(ErrorCode::kResourceExhausted,
       "the compressed data unpacks to more than the limit of {} times its size plus {}; if it "
       "is a real graph, give it uncompressed",
       kMostExpansion, FormatBytes(kFreeUnpackedBytes));
}

Decompressor::Decompressor(std::function<std::string_view()> bytes) : bytes_(std::move(bytes)) {
  if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) {
    Fail(ErrorCode::kResourceExhausted, "the system refused the memory that zlib needs");
  }
}

Decompressor::~Decompressor() { inflateEnd(&stream_); }

void Decompressor::StartFile() {
  started_ = false;
  ended_ = false;
}

std::string Decompressor::Peek(size_t count) {
  std::string start(count, '\0');
  start.resize(Read(start));
  return peeked_ = start;
}

size_t Decompressor::Read(std::span<char> out) {
  size_t count = peeked_.copy(out.data(), out.size());
  peeked_.erase(0, count);
  count += Fill(out.subspan(count));
  CheckExpansion(packed_, unpacked_);
  if (count == 0 && !damage_.empty()) Fail(ErrorCode::kInvalidArgument, "{}", damage_);
  return count;
}

std::string Decompressor::FindDamage() {
  if (!gzipped_) return {};
  std::string discarded(size_t{16} << 10, 0);
  for (int step = 0; step < kDamageSearchSteps && Fill(discarded) > 0;) ++step;
  return damage_;
}

size_t Decompressor::Fill(std::span<char> out) {
  size_t count = 0;
  while (count < out.size() && damage_.empty()) {
    // A member may still have output when all its input has been taken.
    if (!NextPiece() && !inside_member_) break;
    if (gzipped_) {
      count += Inflate(out.subspan(count));
    } else {
      const size_t copied = piece_.copy(out.data() + count, out.size() - count);
      piece_.remove_prefix(copied);
      count += copied;
    }
  }
  return count;
}

bool Decompressor::NextPiece() {
  if (piece_.empty() && !ended_) {
    piece_ = bytes_();
    ended_ = piece_.empty();
  }
  // No text starts with gzip's first byte, and zlib checks the rest of the signature.
  if (!started_) gzipped_ = piece_.starts_with('\x1f');
  started_ = true;
  return !ended_;
}

size_t Decompressor::Inflate(std::span<char> out) {
  if (!inside_member_) {
    // Block devices and some archivers pad members with zeros.
    piece_.remove_prefix(std::min(piece_.find_first_not_of('\0'), piece_.size()));
    if (piece_.empty()) return 0;
    inflateReset(&stream_);
  }
  const size_t offered = std::min(piece_.size(), kLongestStep);
  const size_t room = std::min(out.size(), kLongestStep);
  stream_.next_in = reinterpret_cast<const Bytef*>(piece_.data());
  stream_.avail_in = static_cast<uInt>(offered);
  stream_.next_out = reinterpret_cast<Bytef*>(out.data());
  stream_.avail_out = static_cast<uInt>(room);
  const int status = inflate(&stream_, Z_NO_FLUSH);
  piece_.remove_prefix(offered - stream_.avail_in);
  packed_ += offered - stream_.avail_in;
  unpacked_ += room - stream_.avail_out;
  inside_member_ = status != Z_STREAM_END;
  if (status == Z_BUF_ERROR) {
    damage_ = "the gzip stream is cut off; copy or download the file again";
  } else if (status != Z_OK && status != Z_STREAM_END) {
    damage_ = fmt::format("the gzip stream is corrupt ({}); copy or download the file again",
                          stream_.msg != nullptr ? stream_.msg : zError(status));
  }
  return room - stream_.avail_out;
}

}  // namespace hopwave
