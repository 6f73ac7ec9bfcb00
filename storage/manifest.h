// Which files make up one name's versions. A change takes effect when the manifest is replaced.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "storage/records.h"

namespace hopwave {

struct StoredFile {
  uint64_t number = 0;
  uint64_t bytes = 0;  // Any more are from a change that did not take effect.
};

struct StoredMatrix {
  StoredFile file;
  uint64_t log_begin = 0;  // The file's length before its first update.
  uint64_t updates = 0;
};

struct StoredVersion {
  uint64_t version = 0;
  StoredFile graph;
  std::map<std::string, StoredMatrix> features;
  std::map<std::string, StoredFile> vertex_sets;
};

struct Manifest {
  static Manifest Read(RecordReader& file);
  void Write(RecordWriter& file) const;

  uint64_t last_version = 0;                           // Of any that the name has had.
  std::array<std::optional<StoredVersion>, 2> stages;  // The active one, and the staged one.
};

}  // namespace hopwave
