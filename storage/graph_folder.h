// The folder of one graph's name, and the two ways in which it changes.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "storage/manifest.h"

namespace hopwave {

// Once a change returns, no crash undoes it. If it raises, the old manifest stays, and the new
// files are removed. One caller at a time.
class GraphFolder {
 public:
  using Writer = absl::FunctionRef<void(RecordWriter&)>;

  struct Contents {
    Manifest manifest;
    std::array<StoredItems, 2> items;  // All that each stage's listing comes to.
  };

  // Reads the manifest, and changes nothing. The folder need not be there yet. Raises Damage, or
  // else an Error if the manifest has a newer format or cannot be read.
  GraphFolder(FileSystem& files, Path path);

  // The last version that a folder had, as far as its manifests and logs still tell.
  static uint64_t LastVersionIn(FileSystem& files, const Path& path);

  bool exists() const { return exists_; }
  const Contents& contents() const { return contents_; }
  RecordReader Read(FileKind kind, const StoredFile& file) const;
  Path PathOf(FileKind kind, uint64_t number) const;

  // Makes sure that no crash brings back another manifest than this.
  void MakeDurable();

  // Has `edit` alter a copy of the contents, apart from the listings, which follow from the items.
  void Change(absl::FunctionRef<void(Contents&)> edit);

  // Has `edit` alter one item, which starts with no file if it is new. This takes constant time.
  void ChangeItem(size_t stage, const ItemKey& key, absl::FunctionRef<void(StoredItem&)> edit);

  // Only for an `edit` to call.
  StoredFile Create(FileKind kind, Writer write);
  StoredFile Adopt(FileKind kind, const Path& synced, uint64_t bytes);  // Moves it here.
  void Extend(FileKind kind, StoredFile& file, Writer write);

  // Removes the files that the manifest does not list. It does what it can, and does not raise.
  void Tidy() noexcept;

  // Removes a folder whose manifest lists no version. A later change makes it again.
  void Erase();

 private:
  StoredItems ReadItems(const Listing& listing) const;
  Listing List(const StoredItems& items);
  void Shorten(Listing& listing, const StoredItems& before);
  void RemoveUnlisted();
  void WriteSpare();

  void Install(const Manifest& manifest);

  FileSystem& files_;
  Path path_;
  bool exists_;
  Contents contents_;
  uint64_t last_number_ = 0;
  bool has_new_files_ = false;

  // What is known of the manifest on the disk.
  enum class Disk {
    kUnknown,   // There may be none, or one from a change that failed.
    kUnsynced,  // It is this one, but the process that wrote it may not have synced the folder.
    kSettled,
  };
  Disk disk_ = Disk::kUnknown;
};

}  // namespace hopwave
