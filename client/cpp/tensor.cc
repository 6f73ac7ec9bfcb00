#include "client/cpp/tensor.h"

#include <string>

#include "base/error.h"

namespace hopwave::client {

size_t SizeOf(DType dtype) {
  constexpr size_t kSizes[] = {4, 8, 2, 2, 4, 8};  // In the order of DType.
  return kSizes[static_cast<size_t>(dtype)];
}

void ExpectDType(DType held, DType expected) {
  if (held == expected) return;
  throw Error(ErrorCode::kInvalidArgument, "the tensor holds " + std::string(NameOf(held)) +
                                               ", not " + std::string(NameOf(expected)));
}

}  // namespace hopwave::client
