// What a reader understood of its files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/terms.h"

namespace hopwave {

enum class FileFormat { kEdgeList, kMatrixMarket, kMetis, kDimacs, kNpy, kNpz };

// Only the first columns of a wider table are reported.
inline constexpr size_t kMaxReportedColumns = 256;

struct ReadReport {
  FileFormat format = FileFormat::kEdgeList;
  uint64_t parts = 0;
  bool vertex_list = false;

  // Of an edge list's first part that has rows.
  char delimiter = '\0';  // A space stands for any run of spaces and tabs.
  bool header = false;
  std::vector<ColumnReport> columns;  // From the left. An (E, 2) array has them too.

  // What was skipped, in all the files.
  uint64_t title_rows = 0;
  uint64_t comment_lines = 0;
  uint64_t empty_lines = 0;
  uint64_t incomplete_rows = 0;

  bool operator==(const ReadReport&) const = default;
};

}  // namespace hopwave
