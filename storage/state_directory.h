// The directory in which a server keeps its graphs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/file_system.h"
#include "storage/unloaded_names.h"

namespace hopwave {

// Thread-safe. A name must be safe as a file's name, and have no '@'.
class StateDirectory {
 public:
  // Creates the directory if need be, and locks it. Raises kFailedPrecondition if another has.
  StateDirectory(FileSystem& files, const Path& path);

  FileSystem& files() const { return files_; }

  // Of the folders that it holds for graphs.
  std::vector<std::string> Names() const;
  Path FolderOf(const std::string& name) const { return graphs_ / name; }

  // Moves a graph's folder out of the way, and returns where it now is.
  Path SetAside(const std::string& name) const;

  // Where the one compaction at a time writes, so that its graph's folder can go on changing.
  Path draft_path() const { return path_ / "compacting"; }
  void RemoveDraft() const noexcept;

  struct Aside {
    std::string name;
    Path path;
  };
  std::vector<Aside> ListAside() const;

  // One caller at a time. The first raises as a RecordReader does.
  Path unloaded_path() const { return path_ / "unloaded"; }
  UnloadedNames ReadUnloaded() const;
  void WriteUnloaded(const UnloadedNames& names) const;

 private:
  FileSystem& files_;
  Path path_;
  Path graphs_;
  Path damaged_;
  std::shared_ptr<void> lock_;
};

}  // namespace hopwave
