// The one folder from which a client may name files on the server's machine.
#pragma once

#include <string>
#include <string_view>

#include "base/memory.h"

namespace hopwave::server {

// Thread-safe.
class DataDir {
 public:
  // Raises kFailedPrecondition if `path` is not a folder that can be opened.
  explicit DataDir(const std::string& path);
  DataDir(const DataDir&) = delete;
  ~DataDir();

 private:
  friend class DataFile;

  int fd_;
};

// A regular file under a DataDir, open for reading.
class DataFile {
 public:
  // Raises kNotFound, or kInvalidArgument for any other kind of file and for a name that leads
  // outside the folder, whether or not anything is there.
  DataFile(const DataDir& folder, const std::string& name);
  DataFile(const DataFile&) = delete;
  ~DataFile();

  // The next bytes, valid until the next call, or none at the end.
  std::string_view Read();

 private:
  const std::string name_;
  int fd_;
  Array<char> buffer_;
};

}  // namespace hopwave::server
