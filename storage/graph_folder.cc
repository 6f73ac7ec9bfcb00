#include "storage/graph_folder.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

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

constexpr std::array kExtensions = {".graph", ".matrix", ".set"};  // By FileKind.

bool HoldsData(const Path& name) {
  return std::ranges::find(kExtensions, name.extension().native()) != kExtensions.end();
}

Manifest ReadManifest(FileSystem& files, const Path& path) {
  RecordReader file(files, path);
  return Manifest::Read(file);
}

template <typename Visit>
void ForEachFile(const Manifest& manifest, Visit visit) {
  for (const std::optional<StoredVersion>& stage : manifest.stages) {
    if (!stage) continue;
    visit(FileKind::kGraph, stage->graph.number);
    for (const auto& [name, matrix] : stage->features) visit(FileKind::kMatrix, matrix.file.number);
    for (const auto& [name, file] : stage->vertex_sets) visit(FileKind::kSet, file.number);
  }
}

}  // namespace

GraphFolder::GraphFolder(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {
  // A folder gets its manifest before any data, so data without one is damage, and not a leftover.
  const auto needs_manifest = [](const Path& name) { return name == kManifest || HoldsData(name); };
  if (!files.IsFolder(path_) || std::ranges::none_of(files.List(path_), needs_manifest)) return;
  manifest_ = ReadManifest(files, path_ / kManifest);
  disk_ = Disk::kUnsynced;
  ForEachFile(manifest_, [&](FileKind /*kind*/, uint64_t number) {
    last_number_ = std::max(last_number_, number);
  });
}

uint64_t GraphFolder::LastVersionIn(FileSystem& files, const Path& path) {
  for (const char* const name : {kManifest, kSpare}) {
    try {
      return ReadManifest(files, path / name).last_version;
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}

Path GraphFolder::PathOf(FileKind kind, uint64_t number) const {
  return path_ / fmt::format("{}{}", number, kExtensions[static_cast<size_t>(kind)]);
}

RecordReader GraphFolder::Read(FileKind kind, const StoredFile& file) const {
  return {files_, PathOf(kind, file.number), file.bytes};
}

void GraphFolder::Change(absl::FunctionRef<void(Manifest&)> edit) {
  Settle();
  const absl::Cleanup tidy = [this] { Tidy(); };
  Manifest next = manifest_;
  edit(next);
  if (std::exchange(has_new_files_, false)) files_.SyncFolder(path_);
  Install(next);
  manifest_ = std::move(next);
}

StoredFile GraphFolder::Create(FileKind kind, Writer write) {
  has_new_files_ = true;
  StoredFile file{.number = ++last_number_};
  Extend(kind, file, write);
  return file;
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
    Settle();
    std::set<Path> listed;
    ForEachFile(manifest_,
                [&](FileKind kind, uint64_t number) { listed.insert(PathOf(kind, number)); });
    for (const std::string& name : files_.List(path_)) {
      if (HoldsData(name) && !listed.contains(path_ / name)) files_.RemoveFile(path_ / name);
    }
    RecordWriter spare(files_, path_ / kSpare);
    manifest_.Write(spare);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // What is left only takes room, and the next change tries again.
  }
}

// No file may be cut or removed while a power cut could bring back a manifest that lists it.
void GraphFolder::Settle() {
  if (disk_ == Disk::kUnknown) {
    files_.MakeFolder(path_);
    files_.SyncFolder(path_.parent_path());
    Install(manifest_);
  } else if (disk_ == Disk::kUnsynced) {
    files_.SyncFolder(path_);
    disk_ = Disk::kSettled;
  }
}

void GraphFolder::Install(const Manifest& manifest) {
  RecordWriter spare(files_, path_ / kSpare);
  manifest.Write(spare);
  spare.Sync();
  disk_ = Disk::kUnknown;
  files_.Rename(path_ / kSpare, path_ / kManifest);
  files_.SyncFolder(path_);
  disk_ = Disk::kSettled;
}

}  // namespace hopwave
