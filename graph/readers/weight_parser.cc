#include "graph/readers/weight_parser.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {

double WeightParser::Parse(std::string_view text) {
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  const std::optional<double> weight = ParseNumber(plain);
  if (!weight || std::isnan(*weight)) {
    Fail(ErrorCode::kInvalidArgument,
         "the weight {} is not a number; write it as 2, 0.5 or 1e-3, or pass --ignore-weights",
         Quote(text));
  }
  const size_t at = text.find_first_of(".,");
  if (at == std::string_view::npos || text[at] == mark_) return *weight;
  const bool may_be_thousands = text[at] == ',' && text.size() - at == 4 &&
                                std::abs(*weight) >= 1 && std::abs(*weight) < 1000;
  if (mark_ != '\0' || may_be_thousands) {
    Fail(
        ErrorCode::kInvalidArgument,
        "the mark in the weight {} may be decimal, or between thousands; write the weights as 1250 "
        "and 1.25",
        Quote(text));
  }
  mark_ = text[at];
  return *weight;
}

}  // namespace hopwave
