// The collectives by which ranks share anything at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/bits.h"

namespace hopwave {

// An array in device memory with one part for each rank, in rank order.
struct Parts {
  void* data;
  size_t bytes_each;

  std::byte* of(size_t rank) const { return static_cast<std::byte*>(data) + rank * bytes_each; }
};

// The same with parts of any sizes, zero included: rank r's is the rows [starts[r], starts[r + 1]).
struct UnevenParts {
  std::byte* data;
  size_t row_bytes;
  std::span<const uint64_t> starts;  // In host memory.

  std::span<std::byte> of(size_t rank) const {
    return {data + starts[rank] * row_bytes, (starts[rank + 1] - starts[rank]) * row_bytes};
  }
};

// Every rank must make the same calls in the same order, with the same sizes, none of them zero.
// A call is ordered with the work of the rank's device, and may still be under way when it returns.
// There is no OR here because NCCL has none: FrontierMerge builds it from these.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual void AllReduceSum(Word* words, size_t count) = 0;

  // `count` is even, and `numbers` are aligned as words are.
  virtual void AllReduceMin(uint32_t* numbers, size_t count) = 0;

  // Fills in the other ranks' parts of each array. The arrays travel together.
  virtual void AllGather(std::initializer_list<Parts> arrays) = 0;

  // Part r of `send` goes to rank r, and part r of `receive` comes from it.
  virtual void AllToAll(Parts send, void* receive) = 0;

  // The same, where each pair of ranks agrees on its own sizes. A rank's own parts are left alone.
  virtual void Exchange(UnevenParts send, UnevenParts receive) = 0;

  // Waits for the device's work, collectives included. Unlike Device::Wait() it gives up, with
  // kUnavailable, when a peer has failed.
  virtual void Wait() = 0;

  // Makes the calls of this rank and of its peers raise kUnavailable rather than wait. It alone may
  // be called from another thread.
  virtual void Interrupt() = 0;

  // For a rank that cannot go on: interrupts, and ends whatever it has under way. The communicator
  // is of no further use.
  virtual void Abandon() = 0;
};

}  // namespace hopwave
