#include "graph/readers/zip_archive.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "base/fail.h"
#include "graph/readers/decompressor.h"

namespace hopwave {
namespace {

constexpr size_t kBlockBytes = 4096;

// libzip keeps the directory in memory that no budget counts.
constexpr uint64_t kMostDirectoryBytes = uint64_t{1} << 20;

}  // namespace

ZipArchive::ZipArchive(ReadBytes read, ChunkStore* store) : file_(store) {
  std::array<char, kBlockBytes> block{};
  for (size_t count = block.size(); count == block.size(); size_ += count) {
    count = read(block);
    file_.AppendAll(std::span(block).first(count));
  }

  const auto serve = [](void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    return static_cast<ZipArchive*>(self)->Serve(data, length, command);
  };
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_function_create(serve, this, &error);
  if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (archive_ != nullptr) return;
  zip_source_free(source);
  const std::string cause =
      served_ > kMostDirectoryBytes ? "too many members" : zip_error_strerror(&error);
  zip_error_fini(&error);
  Refuse(cause);
}

bool ZipArchive::Has(const char* name) const {
  return zip_name_locate(archive_.get(), name, 0) >= 0;
}

void ZipArchive::Open(const char* name) {
  member_.reset(zip_fopen(archive_.get(), name, 0));
  if (member_ == nullptr) Refuse(zip_strerror(archive_.get()));
}

size_t ZipArchive::Read(std::span<char> out) {
  size_t filled = 0;
  while (filled < out.size()) {
    const zip_int64_t count = zip_fread(member_.get(), &out[filled], out.size() - filled);
    if (count < 0) Refuse(zip_file_strerror(member_.get()));
    if (count == 0) break;
    filled += count;
  }
  unpacked_ += filled;
  CheckExpansion(size_, unpacked_);
  return filled;
}

zip_int64_t ZipArchive::Serve(void* data, zip_uint64_t length, zip_source_cmd_t command) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_STAT:
      static_cast<zip_stat_t*>(data)->size = size_;
      static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ:
      return CopyTo({static_cast<char*>(data), std::min<uint64_t>(length, size_ - offset_)});
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t offset =
          zip_source_seek_compute_offset(offset_, size_, data, length, &source_error_);
      if (offset < 0) return -1;
      offset_ = offset;
      return 0;
    }
    case ZIP_SOURCE_TELL:
      return static_cast<zip_int64_t>(offset_);
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data(&source_error_, data, length);
    default:
      return 0;
  }
}

zip_int64_t ZipArchive::CopyTo(std::span<char> out) {
  served_ += out.size();
  if (archive_ == nullptr && served_ > kMostDirectoryBytes) {
    zip_error_set(&source_error_, ZIP_ER_MEMORY, 0);
    return -1;
  }
  for (std::span<char> rest = out; !rest.empty();) {
    const size_t index = offset_ / kEntriesPerChunk;
    try {
      if (index != chunk_index_) chunk_ = file_[index];
    } catch (const Error&) {
      fetch_error_ = std::current_exception();
      zip_error_set(&source_error_, ZIP_ER_READ, 0);
      return -1;
    }
    chunk_index_ = index;
    const auto block = chunk_.subspan(offset_ % kEntriesPerChunk);
    const size_t count = std::min(block.size(), rest.size());
    std::memcpy(rest.data(), block.data(), count);
    rest = rest.subspan(count);
    offset_ += count;
  }
  return static_cast<zip_int64_t>(out.size());
}

void ZipArchive::Refuse(std::string_view cause) const {
  if (fetch_error_) std::rethrow_exception(fetch_error_);
  Fail(ErrorCode::kInvalidArgument,
       "the zip archive is cut off, corrupt or of an unknown kind ({}); copy it again, or save it "
       "again with scipy.sparse.save_npz",
       cause);
}

}  // namespace hopwave
