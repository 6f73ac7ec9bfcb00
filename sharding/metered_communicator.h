// A communicator that counts what passes through another, and can say what its rank waits for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "sharding/rank.h"

namespace hopwave {

struct Traffic {
  std::atomic<uint64_t> collectives = 0;
  std::atomic<uint64_t> bytes = 0;  // Those that a rank puts in, however many peers get them.
};

// If the environment has HOPWAVE_REPORT_AT, a Unix time in seconds, Describe() goes to standard
// error then. Whoever is about to end a stalled process learns from that where its ranks are.
class MeteredCommunicator final : public Communicator {
 public:
  // Takes over the communicator of `rank`. `traffic` must outlive it.
  MeteredCommunicator(Rank& rank, Traffic& traffic);

  void AllReduceSum(Word* words, size_t count) override;
  void AllReduceMin(uint32_t* numbers, size_t count) override;
  void AllGather(std::initializer_list<Parts> arrays) override;
  void AllToAll(Parts send, void* receive) override;
  void Exchange(UnevenParts send, UnevenParts receive) override;
  void Wait() override;
  void Interrupt() override { inner_->Interrupt(); }
  void Abandon() override { inner_->Abandon(); }

  // Such as "rank 1 has waited 12.0 s for collective 57, an all-gather of 40 bytes". Any thread may
  // ask.
  std::string Describe() const;

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Call>
  void Run(const char* kind, size_t bytes, Call call);
  template <typename Call>
  void Await(Call call);

  std::shared_ptr<Communicator> inner_;
  uint32_t rank_;
  uint32_t ranks_;
  Traffic& traffic_;

  mutable std::mutex mutex_;
  uint64_t collectives_ = 0;
  const char* unfinished_ = nullptr;  // The last collective's kind, until it has been waited for.
  size_t unfinished_bytes_ = 0;
  std::optional<Clock::time_point> waiting_since_;

  std::jthread reporter_;
};

// Puts a meter around the rank's communicator.
const MeteredCommunicator& Meter(Rank& rank, Traffic& traffic);

}  // namespace hopwave
