// A file system that can lose power, fill up, or fail at any step.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "storage/file_system.h"

namespace hopwave::testing {

// For one writer at a time. Paths are absolute.
class MemoryFileSystem final : public FileSystem {
 public:
  using Contents = std::map<std::string, std::string>;  // Each file's bytes, by its path.

  MemoryFileSystem();
  explicit MemoryFileSystem(const Contents& contents);  // All synced.

  Contents contents() const;
  uint64_t bytes_used() const;
  uint64_t bytes_written() const { return bytes_written_; }

  // A copy, as the next process finds it. What was not synced is there, and still not synced.
  MemoryFileSystem AfterKill() const;

  // A copy in which all that was not synced is lost. With a seed other than 0, only some is: each
  // entry of a folder is the old one or the new, and a file's new bytes may be cut short or zeros.
  MemoryFileSystem AfterPowerCut(uint64_t seed = 0) const;

  // Called before everything that changes or syncs something. It may throw.
  std::function<void()> before_step = [] {};

  // An append that would pass this writes what fits, and raises.
  uint64_t capacity = UINT64_MAX;

  std::unique_ptr<InputFile> OpenToRead(const Path& path) override;
  std::unique_ptr<OutputFile> OpenToAppend(const Path& path, uint64_t keep) override;
  void Rename(const Path& from, const Path& to) override;
  void RemoveFile(const Path& path) override;
  bool IsFolder(const Path& path) override;
  void MakeFolder(const Path& path) override;
  void RemoveFolder(const Path& path) override { RemoveFile(path); }
  void SyncFolder(const Path& path) override;
  std::vector<std::string> List(const Path& folder) override;
  std::shared_ptr<void> TryLock(const Path& path) override;

  struct Node;

 private:
  class Output;

  std::shared_ptr<Node> Find(const Path& path) const;
  Node& FolderAt(const Path& path) const;

  std::shared_ptr<Node> root_;
  std::weak_ptr<void> lock_;
  uint64_t bytes_written_ = 0;
};

}  // namespace hopwave::testing
