// Bringing a call's arrays to the ranks, where they stay from one turn to the next.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "engine/runtime/scheduler.h"

namespace hopwave {

enum class Input {
  kKeys,
  kValues,
  kValueColumns,
  kValueRows,
  kWeights,
  kWeightColumns,
  kWeightRows
};

// Whether a rank's kernels reach the caller's memory.
inline bool WorksInPlace(const Rank& rank) {
  return rank.device->shares_host_memory() && !rank.follows();
}

// How much of an array one job moves.
inline size_t BytesPerMove(const Scheduler& scheduler) {
  constexpr size_t kBytesToAGpu = size_t{64} << 20;
  if (scheduler.processes() > 1) return kStandingRoom - (size_t{1} << 20);
  return scheduler.shares_host_memory() ? SIZE_MAX : kBytesToAGpu;
}

class RankInputs {
 public:
  explicit RankInputs(Rank& rank) : rank_(rank) {}

  // Null for one that is empty.
  template <typename T>
  const T* Get(Input input) const {
    return reinterpret_cast<const T*>(slots_[static_cast<size_t>(input)].start);
  }

  // The pieces of an input come in order.
  void Put(Input input, size_t size, size_t offset, std::span<const std::byte> piece) {
    Slot& slot = slots_[static_cast<size_t>(input)];
    if (WorksInPlace(rank_)) {
      slot.start = piece.data() - offset;
      return;
    }
    if (offset == 0) slot.copy = {*rank_.device, size};
    slot.start = slot.copy.data();
    rank_.device->Copy(slot.copy.data() + offset, piece.data(), piece.size());
    rank_.device->Wait();
  }

 protected:
  Rank& rank() const { return rank_; }

 private:
  struct Slot {
    const std::byte* start = nullptr;
    DeviceArray<std::byte> copy;
  };

  Rank& rank_;
  std::array<Slot, static_cast<size_t>(Input::kWeightRows) + 1> slots_;
};

template <typename Inputs>
struct PutInput {
  Handle<Inputs> inputs;
  Input input;
  size_t size;
  size_t offset;
  std::span<const std::byte> piece;

  void Run(RankWorker& worker) const {
    worker.Make(inputs, worker.rank()).Put(input, size, offset, piece);
  }
  void List(Routes& routes) { routes.ToAll(piece); }
};

// `array` must outlast the jobs that read it.
template <typename Inputs, typename T>
void SendInput(const Held<Inputs>& inputs, Input input, std::span<const T> array,
               Checkpoint checkpoint) {
  Scheduler& scheduler = *inputs.scheduler();
  for (auto rest = std::as_bytes(array); !rest.empty();) {
    const auto piece = rest.first(std::min(rest.size(), BytesPerMove(scheduler)));
    scheduler.Run(PutInput<Inputs>{inputs.handle(), input, array.size_bytes(),
                                   array.size_bytes() - rest.size(), piece},
                  checkpoint);
    rest = rest.subspan(piece.size());
  }
}

}  // namespace hopwave
