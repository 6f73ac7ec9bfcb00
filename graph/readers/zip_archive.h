// The members of a zip archive that is held in memory.
#pragma once

#include <zip.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string_view>

#include "graph/chunks.h"
#include "graph/readers/npy_header.h"

namespace hopwave {

// Raises kInvalidArgument for damage, and as CheckExpansion() does for what it unpacks.
class ZipArchive {
 public:
  // Reads the whole file, since an archive's directory is at its end.
  ZipArchive(ReadBytes read, ChunkStore* store);
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;

  bool Has(const char* name) const;

  // Starts on a member that the archive has.
  void Open(const char* name);

  // Fills `out` as far as that member goes, and returns the count. The checksum is verified on
  // reading past the end.
  size_t Read(std::span<char> out);

 private:
  zip_int64_t Serve(void* data, zip_uint64_t length, zip_source_cmd_t command);
  zip_int64_t CopyTo(std::span<char> out);
  [[noreturn]] void Refuse(std::string_view cause) const;

  Chunks<char> file_;
  ChunkView<char> chunk_;  // The one that was read last.
  size_t chunk_index_ = SIZE_MAX;
  std::exception_ptr fetch_error_;  // It cannot pass through libzip.
  uint64_t size_ = 0;
  uint64_t offset_ = 0;
  uint64_t served_ = 0;
  uint64_t unpacked_ = 0;
  zip_error_t source_error_{};
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member_{nullptr, zip_fclose};
};

}  // namespace hopwave
