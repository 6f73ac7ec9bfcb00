#include "graph/readers/whole_reals.h"

#include "base/fail.h"
#include "base/text.h"
#include "graph/spellings.h"

namespace hopwave {
namespace {

// A column of reals shows among this many of its ids.
constexpr size_t kMostWholeReals = 4096;

}  // namespace

std::string_view WholeReals::Read(std::string_view field) {
  const std::string_view integer = IntegerPartOfWholeReal(field);
  if (integer.empty()) return field;
  if (seen_.size() < kMostWholeReals) seen_.try_emplace(std::string(field), input_.place());
  return expects_gaps_ ? integer : field;
}

void WholeReals::RefuseTwoSpellings(const IdMap& ids) const {
  for (const auto& [id, place] : seen_) {
    if (!ids.has_string_ids() || !ids.Find(IntegerPartOfWholeReal(id))) continue;
    input_.Blame(place);
    Fail(ErrorCode::kInvalidArgument,
         "the id {} is a formatted number, and {} {} an id too; save the ids as plain digits, or "
         "put it in double quotes if the two differ",
         Quote(id), IntegerPartOfWholeReal(id), expects_gaps_ ? "may be" : "is");
  }
}

}  // namespace hopwave
