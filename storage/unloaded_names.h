// The last versions of names that have been unloaded, so that versions only rise although nothing
// else is kept of such a name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "storage/records.h"

namespace hopwave {

class UnloadedNames {
 public:
  // Past this many, the name with the lowest version is forgotten, and every unknown name then
  // counts as having had that version.
  static constexpr size_t kMostNames = 4096;

  static UnloadedNames Read(RecordReader& file);
  void Write(RecordWriter& file) const;

  uint64_t LastVersionOf(const std::string& name) const;
  void Add(const std::string& name, uint64_t last_version);

 private:
  std::map<std::string, uint64_t> versions_;
  uint64_t forgotten_ = 0;
};

}  // namespace hopwave
