#include "sharding/metered_communicator.h"

#include <fmt/format.h>

#include <condition_variable>
#include <cstdlib>
#include <utility>

namespace hopwave {

MeteredCommunicator::MeteredCommunicator(Rank& rank, Traffic& traffic)
    : inner_(std::move(rank.communicator)),
      rank_(rank.index),
      ranks_(rank.count),
      traffic_(traffic) {
  const char* const time = std::getenv("HOPWAVE_REPORT_AT");
  if (time == nullptr) return;
  const auto due = std::chrono::system_clock::from_time_t(std::strtoll(time, nullptr, 10));
  reporter_ = std::jthread([this, due](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, due, [] { return false; });
    if (!stop.stop_requested()) fmt::print(stderr, "{}\n", Describe());
  });
}

template <typename Call>
void MeteredCommunicator::Await(Call call) {
  std::unique_lock lock(mutex_);
  waiting_since_ = Clock::now();
  lock.unlock();
  call();
  lock.lock();
  waiting_since_.reset();
}

template <typename Call>
void MeteredCommunicator::Run(const char* kind, size_t bytes, Call call) {
  if (ranks_ > 1) {
    ++traffic_.collectives;
    traffic_.bytes += bytes;
    const std::lock_guard lock(mutex_);
    ++collectives_;
    unfinished_ = kind;
    unfinished_bytes_ = bytes;
  }
  Await(call);
}

void MeteredCommunicator::AllReduceSum(Word* words, size_t count) {
  Run("an all-reduce", count * sizeof(Word), [&] { inner_->AllReduceSum(words, count); });
}

void MeteredCommunicator::AllReduceMin(uint32_t* numbers, size_t count) {
  Run("an all-reduce", count * sizeof(*numbers), [&] { inner_->AllReduceMin(numbers, count); });
}

void MeteredCommunicator::AllGather(std::initializer_list<Parts> arrays) {
  size_t bytes = 0;
  for (const Parts& parts : arrays) bytes += parts.bytes_each;
  Run("an all-gather", bytes, [&] { inner_->AllGather(arrays); });
}

void MeteredCommunicator::AllToAll(Parts send, void* receive) {
  Run("an all-to-all", send.bytes_each * ranks_, [&] { inner_->AllToAll(send, receive); });
}

void MeteredCommunicator::Exchange(UnevenParts send, UnevenParts receive) {
  const size_t bytes = send.starts.back() * send.row_bytes - send.of(rank_).size();
  Run("an exchange", bytes, [&] { inner_->Exchange(send, receive); });
}

void MeteredCommunicator::Wait() {
  Await([&] { inner_->Wait(); });
  const std::lock_guard lock(mutex_);
  unfinished_ = nullptr;
}

std::string MeteredCommunicator::Describe() const {
  const std::lock_guard lock(mutex_);
  if (!waiting_since_) {
    return fmt::format("rank {} waits for no peer, after {} collectives", rank_, collectives_);
  }
  const std::string what = unfinished_ == nullptr
                               ? "its own kernels"
                               : fmt::format("collective {}, {} of {} bytes", collectives_,
                                             unfinished_, unfinished_bytes_);
  const std::chrono::duration<double> waited = Clock::now() - *waiting_since_;
  return fmt::format("rank {} has waited {:.1f} s for {}", rank_, waited.count(), what);
}

const MeteredCommunicator& Meter(Rank& rank, Traffic& traffic) {
  const auto meter = std::make_shared<MeteredCommunicator>(rank, traffic);
  rank.communicator = meter;
  return *meter;
}

}  // namespace hopwave
