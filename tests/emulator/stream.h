// Streams that run their work as late as CUDA allows: only when a thread waits for them, or when a
// peer's stream cannot go on without them.
#pragma once

#include <driver_types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/emulator/machine.h"

namespace hopwave::emulator {

// A step that needs other streams in order to finish.
class Rendezvous {
 public:
  virtual ~Rendezvous() = default;

  // Called when the stream reaches the step, and again until it returns true.
  virtual bool TryFinish() = 0;

  // What it is waiting for.
  virtual std::string Describe() const = 0;
};

class Stream {
 public:
  explicit Stream(int device) : device_(device) {}

  int device() const { return device_; }
  bool idle() const { return steps_.empty(); }

  // How many steps were ever enqueued. It names the latest of them to Advance().
  uint64_t ticket() const { return finished_ + steps_.size(); }

  // `host_output` is host memory that `work` will fill. Until then it is poisoned and holds
  // garbage.
  void Enqueue(std::function<void()> work, std::span<std::byte> host_output = {});
  void Enqueue(std::unique_ptr<Rendezvous> rendezvous);

  // Runs steps up to the ticket, and returns false if a rendezvous stops it short. Never sleeps.
  bool Advance(uint64_t ticket);

  // Advances as far as the present ticket. Poll sleeps once at most, and says whether it got there.
  // Both fault when one rendezvous has outlasted the meeting timeout.
  bool Poll(MachineLock& lock) { return Poll(lock, ticket()); }
  void Finish(MachineLock& lock);

 private:
  struct Step {
    std::function<void()> work;
    std::span<std::byte> host_output;
    std::unique_ptr<Rendezvous> rendezvous;
  };

  // What a host output held before it was hidden. Earlier steps may still have to read it.
  struct Hidden {
    std::span<std::byte> place;
    std::vector<std::byte> contents;
  };

  bool Poll(MachineLock& lock, uint64_t ticket);
  void Hide(std::span<std::byte> host_output);
  void RevealAll();

  const int device_;
  std::deque<Step> steps_;
  uint64_t finished_ = 0;
  bool advancing_ = false;
  std::vector<Hidden> hidden_;
  std::optional<std::chrono::steady_clock::time_point> stalled_since_;
};

cudaStream_t CreateStream(int device);

// Null for a destroyed stream, and for the default streams, which are not modelled.
std::shared_ptr<Stream> FindStream(cudaStream_t handle);

// The stream's work still gets done. Returns false if FindStream would fail.
bool DestroyStream(cudaStream_t handle);

// Finishes every stream of the device.
void FinishDevice(MachineLock& lock, int device);

}  // namespace hopwave::emulator
