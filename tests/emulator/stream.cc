#include "tests/emulator/stream.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tests/emulator/fault.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/sanitizers.h"

namespace hopwave::emulator {
namespace {

struct Entry {
  std::shared_ptr<Stream> stream;
  // A destroyed stream stays while it has work.
  bool destroyed = false;
};

std::map<cudaStream_t, Entry>& Streams() {
  static auto& streams = *new std::map<cudaStream_t, Entry>;
  return streams;
}

}  // namespace

void Stream::Enqueue(std::function<void()> work, std::span<std::byte> host_output) {
  steps_.push_back({.work = std::move(work), .host_output = host_output});
  Hide(host_output);
}

void Stream::Enqueue(std::unique_ptr<Rendezvous> rendezvous) {
  steps_.push_back({.rendezvous = std::move(rendezvous)});
}

bool Stream::Advance(uint64_t ticket) {
  // A rendezvous advances its peers' streams, whose own may lead back here.
  if (advancing_) return false;
  advancing_ = true;
  while (finished_ < ticket) {
    const Step& step = steps_.front();
    if (step.rendezvous == nullptr) {
      RevealAll();
      step.work();
    } else if (!step.rendezvous->TryFinish()) {
      break;
    }
    steps_.pop_front();
    ++finished_;
    stalled_since_.reset();
  }
  if (hidden_.empty()) {
    for (const Step& step : steps_) Hide(step.host_output);
  }
  advancing_ = false;
  return finished_ >= ticket;
}

bool Stream::Poll(MachineLock& lock, uint64_t ticket) {
  if (Advance(ticket)) return true;
  const auto now = std::chrono::steady_clock::now();
  if (!stalled_since_) stalled_since_ = now;
  if (now - *stalled_since_ > settings.meeting_timeout) {
    Fault("timeout: {}", steps_.front().rendezvous->Describe());
  }
  lock.Sleep();
  return Advance(ticket);
}

void Stream::Finish(MachineLock& lock) {
  const uint64_t last = ticket();
  while (!Poll(lock, last)) {
  }
}

void Stream::Hide(std::span<std::byte> host_output) {
  if (host_output.empty()) return;
  // Two pending copies may share a destination.
  for (const Hidden& other : hidden_) {
    if (Overlap(other.place.data(), other.place.size(), host_output.data(), host_output.size())) {
      Unpoison(other.place);
    }
  }
  hidden_.push_back({host_output, {host_output.begin(), host_output.end()}});
  FillWithGarbage(host_output);
  Poison(host_output);
}

void Stream::RevealAll() {
  for (; !hidden_.empty(); hidden_.pop_back()) {
    Unpoison(hidden_.back().place);
    std::ranges::copy(hidden_.back().contents, hidden_.back().place.begin());
  }
}

cudaStream_t CreateStream(int device) {
  auto stream = std::make_shared<Stream>(device);
  auto* handle = reinterpret_cast<cudaStream_t>(stream.get());
  Streams()[handle] = {std::move(stream)};
  return handle;
}

std::shared_ptr<Stream> FindStream(cudaStream_t handle) {
  const auto found = Streams().find(handle);
  if (found == Streams().end() || found->second.destroyed) return nullptr;
  return found->second.stream;
}

bool DestroyStream(cudaStream_t handle) {
  const std::shared_ptr<Stream> stream = FindStream(handle);
  if (stream == nullptr) return false;
  stream->Advance(stream->ticket());
  Streams()[handle].destroyed = true;
  std::erase_if(Streams(), [](const auto& entry) {
    return entry.second.destroyed && entry.second.stream->idle();
  });
  return true;
}

void FinishDevice(MachineLock& lock, int device) {
  // The table can change whenever a stream sleeps.
  std::vector<std::shared_ptr<Stream>> streams;
  for (const auto& [handle, entry] : Streams()) {
    if (entry.stream->device() == device) streams.push_back(entry.stream);
  }
  for (const auto& stream : streams) stream->Finish(lock);
}

}  // namespace hopwave::emulator
