#include "client/cpp/tensor.h"

#include <string>

#include "base/error.h"

namespace hopwave::client {
namespace {

struct Traits {
  std::string_view name;
  size_t size;
};

// In the order of DType.
constexpr Traits kTraits[] = {{"float32", 4},  {"float64", 8}, {"float16", 2},
                              {"bfloat16", 2}, {"int32", 4},   {"int64", 8}};

}  // namespace

std::string_view NameOf(DType dtype) { return kTraits[static_cast<size_t>(dtype)].name; }

size_t SizeOf(DType dtype) { return kTraits[static_cast<size_t>(dtype)].size; }

void Tensor::Expect(DType expected) const {
  if (dtype == expected) return;
  throw Error(ErrorCode::kInvalidArgument, "the tensor holds " + std::string(NameOf(dtype)) +
                                               ", not " + std::string(NameOf(expected)));
}

}  // namespace hopwave::client
