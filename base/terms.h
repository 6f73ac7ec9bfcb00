// The terms that mean the same to the engine and to the C++ client, which installs this header.
// Queries and results are not here: a client's own their ids, and the engine's borrow them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hopwave {

enum class Direction { kOut, kIn, kBoth };

enum class BfsOutput { kLevelSizes, kDistances, kParents };  // Each includes those before it.

enum class Subgraph {
  kNone,
  kTraversed,  // The edges from each vertex that the search passed through to a reached one.
  kInduced,    // The edges between any two reached vertices.
};

// How the levels of one search were run.
struct SearchWork {
  uint64_t edges = 0;  // The degree sum of the expanded levels.
  uint32_t push_levels = 0;
  uint32_t pull_levels = 0;
  bool on_host = false;    // A host thread ran it, and not the devices.
  uint32_t shared_by = 0;  // The searches of a batch that all this is about, if they shared passes.
};

// The numbers are those of the API.
enum class ReachStatus : uint8_t {
  kReachable = 1,
  kUnreachable,
  kNotWithinDepth,  // Any miss when a depth is set.
  kTruncated,       // `max_edges` ran out, so the answer is not known.
  kUnknownVertex,
};

// Likewise.
enum class ColumnRole { kIgnored, kSource, kTarget, kType, kWeight, kDirection };

struct ColumnReport {
  std::string name;  // Valid UTF-8, from the header. Empty where there is none.
  ColumnRole role = ColumnRole::kIgnored;

  bool operator==(const ColumnReport&) const = default;
};

struct GraphSize {
  uint64_t vertices = 0;
  uint64_t edges = 0;  // As the input lists them.
  bool undirected = false;
  bool weighted = false;
  bool typed = false;
  uint64_t id_bytes = 0;       // The mean length of string ids. 0 for integers.
  uint64_t feature_bytes = 0;  // Of one vertex's rows, in all its matrices.
};

enum class Reduce { kSum, kMean, kMul, kMin, kMax, kAssign };

struct DeviceInfo {
  std::string backend;   // "cpu" or "cuda".
  uint32_t ordinal = 0;  // The GPU's number, or the rank's among CPU ranks.
  std::string name;
  uint32_t threads = 0;  // The host threads of its rank.
  uint64_t memory_bytes = 0;
};

enum class DType { kFloat32, kFloat64, kFloat16, kBFloat16, kInt32, kInt64 };

// As NumPy and PyTorch have it.
constexpr std::string_view NameOf(DType dtype) {
  constexpr std::string_view kNames[] = {"float32",  "float64", "float16",
                                         "bfloat16", "int32",   "int64"};
  return kNames[static_cast<size_t>(dtype)];
}

}  // namespace hopwave
