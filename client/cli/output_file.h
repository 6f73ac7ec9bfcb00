// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "client/cli/system.h"

namespace hopwave::cli {

// Writes beside `path`, and takes its place on Commit(). Until then a file that is already there is
// untouched, and an error or an interrupt leaves nothing behind. A device or a pipe is written to
// directly. One may exist at a time. Every failure raises an Error that names the file.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();

  // Raises if the file could not be made: for failing before long work, not after it.
  static void CheckWritable(const std::filesystem::path& path);

  void Write(std::string_view bytes);
  // Writes and clears `block` once it is worth a system call.
  void WriteIfLong(std::string& block);
  void Commit();

 private:
  const std::string action_;
  std::filesystem::path destination_;
  std::string draft_;
  Descriptor file_;
};

}  // namespace hopwave::cli
