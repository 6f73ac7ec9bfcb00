// NCCL's element types and reductions. There is no bitwise OR, because NCCL has none.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <span>
#include <vector>

namespace hopwave::emulator {

// 0 for a type that is not modelled: the floating-point types under 32 bits.
size_t SizeOf(ncclDataType_t type);

// Combines inputs of equal size, element by element and in order. Integers wrap around.
std::vector<std::byte> Reduce(std::span<const std::vector<std::byte>> inputs, ncclDataType_t type,
                              ncclRedOp_t op);

}  // namespace hopwave::emulator
