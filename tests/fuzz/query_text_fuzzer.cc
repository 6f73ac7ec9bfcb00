// Patterns, and conditions as they are typed. Each is refused as the caller's fault, or else is
// sound.

#include <cstdlib>
#include <string>
#include <vector>

#include "base/error.h"
#include "engine/paths/pattern.h"
#include "graph/columns/conditions.h"
#include "graph/columns/value_text.h"
#include "tests/fuzz/reader_checks.h"

namespace hopwave::testing {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

void UnlessRefused(auto check) {
  try {
    check();
  } catch (const Error& error) {
    Require(error.code() == ErrorCode::kInvalidArgument);
  }
}

// Inverting a pattern turns its automaton round.
void CheckPattern(const std::string& text) {
  const Pattern pattern = ParsePattern(text);
  const Pattern inverse = ParsePattern("^(" + text + ")");
  Require(!pattern.steps.empty() && pattern.steps.size() == inverse.steps.size());
  for (size_t from = 0; from <= pattern.steps.size(); ++from) {
    Require(pattern.follows[from] != 0);
    for (size_t to = 0; to <= kMaxPatternNames; ++to) {
      Require((pattern.follows[from] >> to & 1) == (inverse.follows[to] >> from & 1));
    }
  }
}

void CheckCondition(const std::string& text, ColumnKind kind) {
  ColumnCollector column({"c", kind}, nullptr);
  if (kind == ColumnKind::kText) column.AddAll({.texts = {"EUR", "1", "a b"}});
  const Condition condition = ParseCondition(text);
  const std::vector<Cell> bounds = RangesOf(condition, std::move(column).Finish().type);
  Require(bounds.size() % 2 == 0 && bounds.size() <= 2 * (condition.values.size() + 1));
  Require(bounds == std::vector<Cell>{1, 0} ||
          (std::ranges::is_sorted(bounds) && bounds.at(0) != kMissingCell));
}

}  // namespace
}  // namespace hopwave::testing

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> seeds = {
      "member*/owner/(parent|^\"a \\\" b\")+/x?",
      "amount>=1e3",
      "\"paid at\" < 2024-05-01 10:00:00.5+02:00",
      "currency not in (EUR, 'a b', -9223372036854775807)",
      "flag in [true,false]",
  };
  return hopwave::testing::StartFuzzing(std::span(*argv, *argc), seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace hopwave::testing;  // NOLINT(google-build-using-namespace)
  const std::string text(reinterpret_cast<const char*>(data), size);
  UnlessRefused([&] { CheckPattern(text); });
  for (int kind = 0; kind <= static_cast<int>(hopwave::ColumnKind::kTimestamp); ++kind) {
    UnlessRefused([&] { CheckCondition(text, static_cast<hopwave::ColumnKind>(kind)); });
  }
  return 0;
}
