// A communicator that counts what passes through another.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "sharding/rank.h"

namespace hopwave {

struct Traffic {
  std::atomic<uint64_t> collectives = 0;
  std::atomic<uint64_t> bytes = 0;  // Those that a rank puts in, however many peers get them.
};

class MeteredCommunicator final : public Communicator {
 public:
  // `traffic` must outlive it.
  MeteredCommunicator(std::shared_ptr<Communicator> inner, size_t ranks, Traffic& traffic)
      : inner_(std::move(inner)), ranks_(ranks), traffic_(traffic) {}

  void AllReduceSum(Word* words, size_t count) override {
    Count(count * sizeof(Word));
    inner_->AllReduceSum(words, count);
  }

  void AllGather(std::initializer_list<Parts> arrays) override {
    size_t bytes = 0;
    for (const Parts& parts : arrays) bytes += parts.bytes_each;
    Count(bytes);
    inner_->AllGather(arrays);
  }

  void AllToAll(Parts send, void* receive) override {
    Count(send.bytes_each * ranks_);
    inner_->AllToAll(send, receive);
  }

  void Wait() override { inner_->Wait(); }
  void Interrupt() override { inner_->Interrupt(); }
  void Abandon() override { inner_->Abandon(); }

 private:
  void Count(size_t bytes) {
    if (ranks_ == 1) return;
    ++traffic_.collectives;
    traffic_.bytes += bytes;
  }

  std::shared_ptr<Communicator> inner_;
  size_t ranks_;
  Traffic& traffic_;
};

inline void Meter(Rank& rank, Traffic& traffic) {
  rank.communicator =
      std::make_shared<MeteredCommunicator>(std::move(rank.communicator), rank.count, traffic);
}

}  // namespace hopwave
