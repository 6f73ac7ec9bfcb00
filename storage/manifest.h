// Which files make up one name's versions. A change takes effect when the manifest is replaced.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "storage/records.h"

namespace hopwave {

enum class FileKind { kGraph, kMatrix, kSet, kIndex, kColumn, kLog };

struct StoredFile {
  uint64_t number = 0;  // 0 for none.
  uint64_t bytes = 0;   // Any more are from a change that did not take effect.

  bool operator==(const StoredFile&) const = default;
};

// A feature matrix, a vertex set or a vertex column. One with no file says that it has been
// dropped.
struct StoredItem {
  StoredFile file;
  uint64_t serial = 0;     // From 1, in the order in which the name's items were put.
  uint64_t log_begin = 0;  // The file's length before its first update.
  uint64_t updates = 0;

  bool operator==(const StoredItem&) const = default;
};

using ItemKey = std::pair<FileKind, std::string>;
using StoredItems = std::map<ItemKey, StoredItem>;

void WriteItems(RecordWriter& file, const StoredItems& items);
std::pair<ItemKey, StoredItem> ReadItem(RecordReader& file);

// A version's items: those of an index file, where a later entry overrides an earlier, and then the
// latest few. So a change costs the same however many there are.
struct Listing {
  StoredFile index;
  uint64_t indexed = 0;  // The file's entries.
  StoredItems latest;
};

struct StoredVersion {
  uint64_t version = 0;  // Unless its log has a later one.
  StoredFile graph;
  Listing listing;

  // Of a staged version.
  uint64_t keeps_after = 0;  // The active one's items up to this serial go when it is activated.
  bool overtaken = false;    // The active one has taken a batch of edges that it lacks.

  uint64_t log = 0;  // The number of its ChangeLog, whose length is not listed. 0 before format 4.
};

struct Manifest {
  static Manifest Read(RecordReader& file);
  void Write(RecordWriter& file) const;

  uint64_t last_version = 0;                           // Of any that the name has had.
  std::array<std::optional<StoredVersion>, 2> stages;  // The active one, and the staged one.
};

}  // namespace hopwave
