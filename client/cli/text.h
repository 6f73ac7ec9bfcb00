// Numbers, ids and tables for a terminal.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopwave::cli {

using TextRow = std::vector<std::string>;

// "103,689".
std::string Grouped(uint64_t number);

// "1 edge", "103,689 edges".
std::string Count(uint64_t count, std::string_view one, std::string_view many);

// An id or a type as it is if it is one plain word, and otherwise through Quote().
std::string Shown(std::string_view text);

// `alignment` has '<' or '>' for each column.
std::string Table(std::string_view alignment, const std::vector<TextRow>& rows);

// A bar for each level, or for each run of levels. There must be a vertex.
std::string LevelChart(std::span<const uint64_t> levels);

}  // namespace hopwave::cli
