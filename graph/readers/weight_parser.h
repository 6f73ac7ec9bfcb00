// The weights in a table's column, which may have decimal points or decimal commas.
#pragma once

#include <string_view>

namespace hopwave {

class WeightParser {
 public:
  // Raises kInvalidArgument for anything but a number, and where a mark may be between thousands.
  double Parse(std::string_view text);

 private:
  char mark_ = '\0';  // The one that the column has shown to be decimal.
};

}  // namespace hopwave
