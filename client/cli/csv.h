// A search's result as a CSV file.
#pragma once

#include <filesystem>

#include "client/cpp/types.h"

namespace hopwave::cli {

// Writes `vertex,distance`, and `parent` if the result has parents, under a header. Rows are sorted
// by distance and then by id. An id that a spreadsheet would run as a formula gets a leading '.
void WriteCsv(const client::BfsResult& result, const std::filesystem::path& path);

}  // namespace hopwave::cli
