#include "graph/readers/numbered_edges.h"

#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {

std::optional<int64_t> ParseIndex(std::string_view text) {
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

double ParseValue(std::string_view text) {
  if (const auto value = ParseNumber(text)) return *value;
  Fail(ErrorCode::kInvalidArgument, "the value {} is not a number; write it as 2, 0.5 or 1e-3",
       Quote(text));
}

EdgeCollector CollectNumbered(uint64_t vertices, uint64_t edges) {
  EdgeCollector collector(1, vertices);
  HostBudget().Require(std::min(edges, UINT64_MAX / sizeof(Edge)) * sizeof(Edge));
  return collector;
}

void RefuseSurplus(std::string_view what, uint64_t declared) {
  Fail(ErrorCode::kInvalidArgument,
       "there are more {} than the {} that the header declares; correct the count", what, declared);
}

void RefuseShortfall(std::string_view what, uint64_t declared, uint64_t found) {
  Fail(ErrorCode::kInvalidArgument,
       "the header declares {} {}, but the file ends after {}; if it is cut off, copy or download "
       "it again, or else correct the count",
       declared, what, found);
}

}  // namespace hopwave
