#include "graph/spellings.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

std::string_view IntegerPartOfWholeReal(std::string_view id) {
  if (!id.ends_with('0')) return {};
  const size_t point = id.find_last_not_of('0');
  if (point == std::string_view::npos || id[point] != '.' || !ParseIntegerId(id.substr(0, point)))
    return {};
  return id.substr(0, point);
}

bool NeedsGuard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  if (text.starts_with('-')) return !std::ranges::all_of(text.substr(1), absl::ascii_isdigit);
  return text.find_first_of("=+@\t\r") == 0;
}

std::string_view Unguarded(std::string_view text) {
  return text.substr(text.starts_with('\'') && NeedsGuard(text) ? 1 : 0);
}

void RefuseOtherSpelling(const IdMap& ids, const VertexId& id) {
  const auto* const text = std::get_if<std::string_view>(&id);
  if (text == nullptr) return;
  const std::string_view plain =
      ids.has_string_ids() ? Unguarded(*text) : IntegerPartOfWholeReal(*text);
  if (plain.empty() || !ids.Find(plain)) return;
  Fail(ErrorCode::kInvalidArgument, "the graph has no vertex {}, but has {}; {}", Quote(*text),
       Quote(plain),
       ids.has_string_ids() ? "remove the apostrophe that kept a spreadsheet from running it"
                            : "give the ids as plain digits");
}

}  // namespace hopwave
