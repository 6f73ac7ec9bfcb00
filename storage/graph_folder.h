// The folder of one graph's name, and the one way in which it changes.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "storage/manifest.h"

namespace hopwave {

enum class FileKind { kGraph, kMatrix, kSet };

// One caller at a time.
class GraphFolder {
 public:
  using Writer = absl::FunctionRef<void(RecordWriter&)>;

  // Reads the manifest, and changes nothing. The folder need not be there yet. Raises Damage, or
  // else an Error if the manifest has a newer format or cannot be read.
  GraphFolder(FileSystem& files, Path path);

  // The last version that a folder had, as far as either copy of its manifest still tells.
  static uint64_t LastVersionIn(FileSystem& files, const Path& path);

  const Manifest& manifest() const { return manifest_; }
  RecordReader Read(FileKind kind, const StoredFile& file) const;

  // Has `edit` alter a copy of the manifest, and makes that the manifest. Once this returns, no
  // crash undoes it. If it raises, the old manifest stays, and the new files are removed.
  void Change(absl::FunctionRef<void(Manifest&)> edit);

  // Only for an `edit` to call.
  StoredFile Create(FileKind kind, Writer write);
  void Extend(FileKind kind, StoredFile& file, Writer write);

  // Removes the files that the manifest does not list. It does what it can, and does not raise.
  void Tidy() noexcept;

 private:
  Path PathOf(FileKind kind, uint64_t number) const;
  void Settle();
  void Install(const Manifest& manifest);

  FileSystem& files_;
  Path path_;
  Manifest manifest_;
  uint64_t last_number_ = 0;
  bool has_new_files_ = false;

  // What is known of the manifest on the disk.
  enum class Disk {
    kUnknown,   // There may be none, or one from a change that failed.
    kUnsynced,  // It is `manifest_`, but the process that wrote it may not have synced the folder.
    kSettled,
  };
  Disk disk_ = Disk::kUnknown;
};

}  // namespace hopwave
