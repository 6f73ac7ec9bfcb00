#include "storage/state_directory.h"

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

void MakeFolders(FileSystem& files, const Path& path) {
  if (files.IsFolder(path)) return;
  const Path parent = path.has_parent_path() ? path.parent_path() : ".";
  if (parent != path) MakeFolders(files, parent);
  files.MakeFolder(path);
  files.SyncFolder(parent);
}

}  // namespace

StateDirectory::StateDirectory(FileSystem& files, const Path& path)
    : files_(files), path_(path), graphs_(path / "graphs"), damaged_(path / "damaged") {
  MakeFolders(files, path);
  lock_ = files.TryLock(path / "lock");
  if (lock_ == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "the state directory {} is in use by another server; stop that one, or choose another "
         "directory",
         Quote(path.string()));
  }
  // A server that was killed may have made these, and not synced them.
  files.MakeFolder(graphs_);
  files.SyncFolder(path);
  files.SyncFolder(graphs_);
  RemoveDraft();
}

void StateDirectory::RemoveDraft() const noexcept {
  try {
    if (files_.OpenToRead(draft_path()) != nullptr) files_.RemoveFile(draft_path());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The next compaction tries again.
  }
}

std::vector<std::string> StateDirectory::Names() const {
  std::vector<std::string> names = files_.List(graphs_);
  std::erase_if(names, [&](const std::string& name) { return !files_.IsFolder(FolderOf(name)); });
  return names;
}

Path StateDirectory::SetAside(const std::string& name) const {
  MakeFolders(files_, damaged_);
  for (uint64_t number = 1;; ++number) {
    Path aside = damaged_ / fmt::format("{}@{}", name, number);
    if (files_.IsFolder(aside)) continue;
    files_.Rename(FolderOf(name), aside);
    files_.SyncFolder(damaged_);
    files_.SyncFolder(graphs_);
    return aside;
  }
}

std::vector<StateDirectory::Aside> StateDirectory::ListAside() const {
  std::vector<Aside> found;
  if (!files_.IsFolder(damaged_)) return found;
  for (const std::string& entry : files_.List(damaged_)) {
    found.push_back({entry.substr(0, entry.find('@')), damaged_ / entry});
  }
  return found;
}

UnloadedNames StateDirectory::ReadUnloaded() const {
  if (files_.OpenToRead(unloaded_path()) == nullptr) return {};
  RecordReader file(files_, unloaded_path());
  return UnloadedNames::Read(file);
}

void StateDirectory::WriteUnloaded(const UnloadedNames& names) const {
  const Path next = path_ / "unloaded.next";
  RecordWriter file(files_, next);
  names.Write(file);
  file.Sync();
  files_.Rename(next, unloaded_path());
  files_.SyncFolder(path_);
}

}  // namespace hopwave
