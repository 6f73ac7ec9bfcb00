// Where NCCL ranks meet. The nth collective of each rank is one meeting, and so are the nth send
// and the nth receive between a pair. Ranks that disagree about a meeting are a fault. No one
// leaves until all have arrived, not even a sender.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "tests/emulator/stream.h"

namespace hopwave::emulator {

struct Meeting;

// What the communicators of one set of ranks share.
struct Clique {
  // By rank; -1 until the rank has joined.
  std::vector<int> devices;
  // The ranks that have aborted. Their own pending calls finish without writing their output. No
  // other rank is told, and its calls that need one of them wait for ever.
  std::set<int> aborted;
  // The meetings that some rank has yet to call, by (sender, receiver) or kCollectives.
  std::map<std::pair<int, int>, std::deque<std::shared_ptr<Meeting>>> unfilled;

  static constexpr std::pair<int, int> kCollectives = {-1, -1};

  int size() const { return static_cast<int>(devices.size()); }
};

enum class Operation { kAllReduce, kAllGather, kSend, kReceive };

// One rank's call.
struct Call {
  Operation operation;
  const void* input = nullptr;
  void* output = nullptr;
  size_t count;
  ncclDataType_t type;
  ncclRedOp_t reduction = ncclSum;
  int peer = 0;
  std::shared_ptr<Clique> clique;
  int rank;
  std::shared_ptr<Stream> stream;

  bool collective() const {
    return operation == Operation::kAllReduce || operation == Operation::kAllGather;
  }
  size_t input_bytes() const;
  size_t output_bytes() const;

  // Whether both buffers lie in live memory of the rank's device.
  bool HasValidBuffers() const;
};

// Enqueues valid calls. Those that share a stream become one step of it, and progress together.
void EnqueueGroup(std::span<const Call> calls);

}  // namespace hopwave::emulator
