// The names that a vertex goes by, from the user's id inwards.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "base/parse.h"

namespace hopwave {

// A user's id. The integer 7 and the text "7" are one id; "007" is another.
using VertexId = std::variant<int64_t, std::string_view>;

inline constexpr size_t kMaxIdBytes = 4096;

// The integer that prints as exactly `text`, if there is one: "007", "+7" and "-0" stay text.
inline std::optional<int64_t> ParseIntegerId(std::string_view text) {
  if (text.empty() || text[0] > '9') return std::nullopt;  // As most string ids, with no call.
  if (text.size() > 1 && text[text[0] == '-' ? 1 : 0] == '0') return std::nullopt;
  return ParseDecimal<int64_t>(text);
}

// A run of users' ids, borrowed from the caller.
using IdColumn = std::variant<std::span<const uint32_t>, std::span<const int64_t>,
                              std::span<const std::string_view>>;

inline size_t SizeOf(const IdColumn& ids) {
  return std::visit([](auto column) { return column.size(); }, ids);
}

inline VertexId IdAt(const IdColumn& ids, size_t index) {
  return std::visit([index](auto column) { return VertexId(column[index]); }, ids);
}

// A vertex's index in the graph's public order: as declared, or else by ascending id.
// Vertices that were removed still count, until the graph is compacted.
enum class Position : uint32_t {};

// Its index in the storage order, which suits searches and does not depend on the devices.
enum class Place : uint32_t {};

constexpr uint32_t IndexOf(Position position) { return static_cast<uint32_t>(position); }
constexpr uint32_t IndexOf(Place place) { return static_cast<uint32_t>(place); }

// The 32 bits by which devices report a vertex: the user's id itself in a graph whose ids all fit,
// and otherwise its position. Most results therefore leave a device already in the user's ids.
using Label = uint32_t;

// An index into a graph's names of edge types.
using EdgeType = uint16_t;
inline constexpr size_t kMaxEdgeTypes = 65'535;

// Leaves room below 2^32 for the padding at the end of every rank's share.
inline constexpr uint64_t kMaxVertices = 4'000'000'000;

}  // namespace hopwave
