// How the arrays that a job points to travel between processes.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "base/error.h"

namespace hopwave {

// A process that follows always has this much room for a job's arrays, so a smaller job cannot be
// declined and takes no vote. It fits a chunk of edges with their weights and types.
inline constexpr size_t kStandingRoom = size_t{5} << 20;

enum class Route {
  kToAll,
  kFromAll,  // It starts as zeros. The ranks write apart, and their copies are ORed.
  kToOwners,
  kFromOwners,
  kToOwnersAndBack,
};

struct RoutedArray {
  std::span<std::byte> bytes;
  Route route;
  uint64_t rows = 0;               // The ranks own equal runs of these,
  std::optional<uint32_t> holder;  // unless one owns it all.
};

// A job's List() shows each of its spans to one of these, which may point it somewhere else.
class Routes {
 public:
  using Move = absl::FunctionRef<std::byte*(const RoutedArray&)>;

  Routes(uint32_t ranks, Move move) : ranks_(ranks), move_(move) {}

  void ToAll(auto&... spans) { (Add(spans, Route::kToAll), ...); }
  void FromAll(auto&... spans) { (Add(spans, Route::kFromAll), ...); }

  // Each rank has an equal part.
  void ByRank(auto& span, Route route = Route::kFromOwners) { Add(span, route, ranks_); }

  // The first process's const spans are only ever read.
  template <typename T>
  void Add(std::span<T>& span, Route route, uint64_t rows = 0,
           std::optional<uint32_t> holder = std::nullopt) {
    if (span.empty()) {
      span = {};
      return;
    }
    const std::span writable(const_cast<std::remove_const_t<T>*>(span.data()), span.size());
    std::byte* const moved = move_({std::as_writable_bytes(writable), route, rows, holder});
    span = {reinterpret_cast<T*>(moved), span.size()};
  }

  // For a job that hands out addresses.
  static void NeedOneProcess() {
    throw Error(ErrorCode::kInternal, "memory cannot be shared with another process");
  }

 private:
  uint32_t ranks_;
  Move move_;
};

}  // namespace hopwave
