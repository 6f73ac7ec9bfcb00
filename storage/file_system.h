// All that storage asks of the operating system, so that a test can put its own in its place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace hopwave {

using Path = std::filesystem::path;

class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual uint64_t size() const = 0;

  // Fills all of `bytes`. Thread-safe.
  virtual void Read(uint64_t offset, std::span<std::byte> bytes) const = 0;
};

class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void Append(std::span<const std::byte> bytes) = 0;
  virtual void Sync() = 0;

  // A hint that what was synced will not be read soon.
  virtual void Uncache() {}
};

// A power cut may undo any part of what was not synced: a file's bytes by its Sync(), and a
// folder's entries by SyncFolder(). A full disk raises kResourceExhausted, and any other failure
// kFailedPrecondition. Thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Null if there is no such file.
  virtual std::unique_ptr<InputFile> OpenToRead(const Path& path) = 0;

  // Creates the file, or cuts it down to its first `keep` bytes.
  virtual std::unique_ptr<OutputFile> OpenToAppend(const Path& path, uint64_t keep) = 0;

  // Atomic. It replaces a file at `to`.
  virtual void Rename(const Path& from, const Path& to) = 0;
  virtual void RemoveFile(const Path& path) = 0;

  virtual bool IsFolder(const Path& path) = 0;
  virtual void MakeFolder(const Path& path) = 0;    // Unless it is there. Its parent must be.
  virtual void RemoveFolder(const Path& path) = 0;  // It must be empty.
  virtual void SyncFolder(const Path& path) = 0;
  virtual std::vector<std::string> List(const Path& folder) = 0;  // Sorted.

  // Held until the result is destroyed, or the process ends. Null if another holds it.
  virtual std::shared_ptr<void> TryLock(const Path& path) = 0;
};

FileSystem& LocalFileSystem();

}  // namespace hopwave
