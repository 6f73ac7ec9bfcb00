// The write-ahead log of one version: the batches since its graph file was written.
//
// Batches that share a sync are one record. Once that is on the disk, a small mark follows it. So a
// bad record with a mark after it was once whole, and is damage, while one with none is a torn
// tail, which no one was told of.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "storage/change.h"
#include "storage/file_system.h"

namespace hopwave {

// One caller at a time.
class ChangeLog {
 public:
  // Finds where the file's whole records end, and changes nothing. Raises Damage.
  ChangeLog(FileSystem& files, Path path);

  // Fills a new file, which no one will read before it is synced.
  static void Start(RecordWriter& file, std::span<const Change> changes);

  // The last version that a damaged file still tells of.
  static uint64_t LastVersionIn(FileSystem& files, const Path& path);

  uint64_t bytes() const { return bytes_; }
  uint64_t last_version() const { return last_version_; }  // 0 if it is empty.
  uint64_t torn_bytes() const { return torn_bytes_; }      // That were found past the end.

  std::vector<Change> Read() const;  // Raises Damage.

  // They are durable when it returns, and gone if it raises.
  void Append(std::span<const Change> changes);

  // Makes sure that the disk holds these records and no others, as it need not after a crash or a
  // failed append.
  void MakeDurable();

 private:
  void Cut();

  FileSystem& files_;
  Path path_;
  uint64_t bytes_ = 0;
  uint64_t last_version_ = 0;
  uint64_t torn_bytes_ = 0;
  bool settled_ = false;
};

}  // namespace hopwave
