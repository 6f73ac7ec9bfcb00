#include "storage/graph_folder.h"
#include "storage/change_log.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace hopwave {
namespace {

constexpr const char* kManifest = "manifest";

// The next manifest is written here. Between changes it is a copy, which keeps the room that an
// unload needs on a full disk.
constexpr const char* kSpare = "manifest.spare";

constexpr std::array kExtensions = {".graph", ".matrix", ".set",
                                    ".index", ".column", ".log"};  // By FileKind.

// The most items that a manifest lists itself. It takes more drops, which then need no other room.
constexpr size_t kMostLatest = 16;
constexpr size_t kMostLatestDrops = 128;

bool HoldsData(const Path& name) {
  return std::ranges::find(kExtensions, name.extension().native()) != kExtensions.end();
}

template <typename Visit>
void ForEachFile(const GraphFolder::Contents& contents, Visit visit) {
  for (const std::optional<StoredVersion>& stage : contents.manifest.stages) {
    if (stage) visit(FileKind::kGraph, stage->graph);
    if (stage && stage->log > 0) visit(FileKind::kLog, StoredFile{stage->log});
    if (stage && stage->listing.index.number > 0) visit(FileKind::kIndex, stage->listing.index);
  }
  for (const StoredItems& items : contents.items) {
    for (const auto& [key, item] : items) visit(key.first, item.file);
  }
}

void Apply(const ItemKey& key, const StoredItem& item, StoredItems& items) {
  if (item.file.number > 0) {
    items[key] = item;
  } else {
    items.erase(key);
  }
}

}  // namespace

GraphFolder::GraphFolder(FileSystem& files, Path path)
    : files_(files), path_(std::move(path)), exists_(files.IsFolder(path_)) {
  // A folder gets its manifest before any data, so data without one is damage, and not a leftover.
  const auto needs_manifest = [](const Path& name) { return name == kManifest || HoldsData(name); };
  if (!exists_ || std::ranges::none_of(files.List(path_), needs_manifest)) return;
  RecordReader manifest(files, path_ / kManifest);
  contents_.manifest = Manifest::Read(manifest);
  disk_ = Disk::kUnsynced;
  for (size_t stage = 0; stage < contents_.items.size(); ++stage) {
    const std::optional<StoredVersion>& stored = contents_.manifest.stages[stage];
    if (stored) contents_.items[stage] = ReadItems(stored->listing);
  }
  std::set<uint64_t> numbers;
  ForEachFile(contents_, [&](FileKind /*kind*/, const StoredFile& file) {
    manifest.Expect(
        std::max(file.number, file.bytes) <= INT64_MAX && numbers.insert(file.number).second,
        "a file is out of range, or listed twice");
    last_number_ = std::max(last_number_, file.number);
  });
}

uint64_t GraphFolder::LastVersionIn(FileSystem& files, const Path& path) {
  uint64_t last = 0;
  for (const Path name : files.List(path)) {
    Attempt([&] {
      if (name.extension() == ".log")
        last = std::max(last, ChangeLog::LastVersionIn(files, path / name));
      if (name != kManifest && name != kSpare) return;
      RecordReader file(files, path / name);
      last = std::max(last, Manifest::Read(file).last_version);
    });
  }
  return last;
}

Path GraphFolder::PathOf(FileKind kind, uint64_t number) const {
  return path_ / fmt::format("{}{}", number, kExtensions[static_cast<size_t>(kind)]);
}

RecordReader GraphFolder::Read(FileKind kind, const StoredFile& file) const {
  return {files_, PathOf(kind, file.number), file.bytes};
}

StoredItems GraphFolder::ReadItems(const Listing& listing) const {
  StoredItems items;
  if (listing.index.number > 0) {
    for (RecordReader file = Read(FileKind::kIndex, listing.index); !file.at_end();) {
      const auto [key, item] = ReadItem(file);
      Apply(key, item, items);
    }
  }
  for (const auto& [key, item] : listing.latest) Apply(key, item, items);
  return items;
}

Listing GraphFolder::List(const StoredItems& items) {
  if (items.size() <= kMostLatest) return {.latest = items};
  return {Create(FileKind::kIndex, [&](RecordWriter& file) { WriteItems(file, items); }),
          items.size()};
}

// Moves the latest items to the index, which is written anew once half of it has been overridden.
void GraphFolder::Shorten(Listing& listing, const StoredItems& before) {
  listing.indexed += listing.latest.size();
  if (listing.index.number > 0 && listing.indexed <= 2 * before.size()) {
    Extend(FileKind::kIndex, listing.index,
           [&](RecordWriter& file) { WriteItems(file, listing.latest); });
    return listing.latest.clear();
  }
  StoredItems items = before;
  for (const auto& [key, item] : listing.latest) Apply(key, item, items);
  listing = List(items);
}

void GraphFolder::Change(absl::FunctionRef<void(Contents&)> edit) {
  MakeDurable();
  const absl::Cleanup tidy = [this] { Tidy(); };
  Contents next = contents_;
  edit(next);
  for (size_t stage = 0; stage < next.items.size(); ++stage) {
    const std::optional<StoredVersion>& before = contents_.manifest.stages[stage];
    std::optional<StoredVersion>& after = next.manifest.stages[stage];
    if (!after) {
      next.items[stage].clear();
    } else if (before && next.items[stage] == contents_.items[stage]) {
      after->listing = before->listing;
    } else {
      after->listing = List(next.items[stage]);
    }
  }
  Install(next.manifest);
  contents_ = std::move(next);
}

void GraphFolder::ChangeItem(size_t stage, const ItemKey& key,
                             absl::FunctionRef<void(StoredItem&)> edit) {
  MakeDurable();
  absl::Cleanup tidy = [this] { Tidy(); };
  StoredItems& items = contents_.items[stage];
  const StoredItem before = items.contains(key) ? items.at(key) : StoredItem();
  StoredItem item = before;
  edit(item);

  Manifest next = contents_.manifest;
  Listing& listing = next.stages[stage]->listing;
  const uint64_t index = listing.index.number;
  const bool dropped = item.file.number == 0;
  listing.latest[key] = item;
  if (dropped && index == 0) listing.latest.erase(key);
  if (listing.latest.size() > (dropped ? kMostLatestDrops : kMostLatest)) Shorten(listing, items);
  Install(next);
  Apply(key, item, items);
  contents_.manifest = next;

  try {
    if (before.file.number > 0 && before.file.number != item.file.number) {
      files_.RemoveFile(PathOf(key.first, before.file.number));
    }
    if (index > 0 && index != listing.index.number) {
      files_.RemoveFile(PathOf(FileKind::kIndex, index));
    }
    WriteSpare();
    std::move(tidy).Cancel();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The change has been made, and Tidy() tries again.
  }
}

StoredFile GraphFolder::Create(FileKind kind, Writer write) {
  has_new_files_ = true;
  StoredFile file{.number = ++last_number_};
  Extend(kind, file, write);
  return file;
}

StoredFile GraphFolder::Adopt(FileKind kind, const Path& synced, uint64_t bytes) {
  has_new_files_ = true;
  files_.Rename(synced, PathOf(kind, ++last_number_));
  return {last_number_, bytes};
}

void GraphFolder::Extend(FileKind kind, StoredFile& file, Writer write) {
  const Path path = PathOf(kind, file.number);
  RecordWriter writer(files_, path, file.bytes);
  try {
    write(writer);
    file.bytes = writer.Sync();
  } catch (...) {
    files_.OpenToAppend(path, file.bytes);  // Gives back the room that may have filled the disk.
    throw;
  }
}

void GraphFolder::Tidy() noexcept {
  try {
    RemoveUnlisted();
    WriteSpare();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // What is left only takes room, until the next load or start.
  }
}

void GraphFolder::Erase() {
  RemoveUnlisted();
  files_.SyncFolder(path_);  // No power cut may leave data without a manifest.
  disk_ = Disk::kUnknown;
  for (const std::string& name : files_.List(path_)) {
    if (name == kManifest || name == kSpare) files_.RemoveFile(path_ / name);
  }
  files_.RemoveFolder(path_);
  exists_ = false;
}

void GraphFolder::RemoveUnlisted() {
  MakeDurable();
  std::set<Path> listed;
  ForEachFile(contents_, [&](FileKind kind, const StoredFile& file) {
    listed.insert(PathOf(kind, file.number));
  });
  for (const std::string& name : files_.List(path_)) {
    if (HoldsData(name) && !listed.contains(path_ / name)) files_.RemoveFile(path_ / name);
  }
}

void GraphFolder::WriteSpare() {
  RecordWriter spare(files_, path_ / kSpare);
  contents_.manifest.Write(spare);
}

// No file may be cut or removed while a power cut could bring back a manifest that lists it.
void GraphFolder::MakeDurable() {
  if (disk_ == Disk::kUnknown) {
    exists_ = true;
    files_.MakeFolder(path_);
    files_.SyncFolder(path_.parent_path());
    Install(contents_.manifest);
  } else if (disk_ == Disk::kUnsynced) {
    files_.SyncFolder(path_);
    disk_ = Disk::kSettled;
  }
}

void GraphFolder::Install(const Manifest& manifest) {
  if (std::exchange(has_new_files_, false)) files_.SyncFolder(path_);
  RecordWriter spare(files_, path_ / kSpare);
  manifest.Write(spare);
  spare.Sync();
  disk_ = Disk::kUnknown;
  files_.Rename(path_ / kSpare, path_ / kManifest);
  files_.SyncFolder(path_);
  disk_ = Disk::kSettled;
}

}  // namespace hopwave
