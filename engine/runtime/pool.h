// Objects that keep their memory from one call to the next.
#pragma once

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/checkpoint.h"
#include "base/error.h"

namespace hopwave {

// Thread-safe. If a T has a Release(), that is called as it comes back.
template <typename T>
class Pool {
 public:
  struct GiveBack {
    Pool* pool;
    uint64_t generation;
    void operator()(T* object) const { pool->TakeBack(std::unique_ptr<T>(object), generation); }
  };
  using Lease = std::unique_ptr<T, GiveBack>;

  // No caller waits. Past those that it keeps, objects are made and freed.
  explicit Pool(size_t most_kept)
      : make_([] { return std::make_unique<T>(); }), most_kept_(most_kept), most_(SIZE_MAX) {
    idle_.reserve(most_kept);
  }

  // Once there are `most`, or `make` finds no room, callers wait in turn for one to come back.
  Pool(size_t most, std::function<std::unique_ptr<T>()> make)
      : make_(std::move(make)), most_kept_(most), most_(most) {
    idle_.reserve(most);
  }

  Lease Borrow(Checkpoint checkpoint = NeverStop) {
    return std::move(BorrowSeveral<1>(checkpoint).front());
  }

  // All at once, since two callers that each held one could wait for ever. Raises
  // kResourceExhausted if there is no room for so many.
  template <size_t kCount>
  std::array<Lease, kCount> BorrowSeveral(Checkpoint checkpoint) {
    std::unique_lock lock(mutex_);
    Grow(kCount);
    if (idle_.size() < kCount || !waiting_.empty()) Await(kCount, lock, checkpoint);
    std::array<Lease, kCount> leases;
    for (Lease& lease : leases) {
      lease = {idle_.back().release(), {this, generation_}};
      idle_.pop_back();
    }
    return leases;
  }

  // Frees the idle objects now, and those on lease when they come back. No caller may be waiting.
  void Clear() {
    std::vector<std::unique_ptr<T>> freed;  // Outside the lock, since that may wait for the ranks.
    freed.reserve(most_kept_);
    const std::lock_guard lock(mutex_);
    ++generation_;
    count_ -= idle_.size();
    idle_.swap(freed);
  }

 private:
  void Grow(size_t wanted) {
    try {
      for (; idle_.size() < wanted && count_ < most_; ++count_) idle_.push_back(make_());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kResourceExhausted || count_ < wanted) throw;
    }
  }

  void Await(size_t wanted, std::unique_lock<std::mutex>& lock, Checkpoint checkpoint) {
    const auto own = waiting_.emplace(waiting_.end());
    const auto leave = [&] {
      waiting_.erase(own);
      changed_.notify_all();
    };
    const auto served = [&] { return own == waiting_.begin() && idle_.size() >= wanted; };
    try {
      while (!changed_.wait_for(lock, kCheckpointInterval, served)) checkpoint();
    } catch (...) {
      leave();
      throw;
    }
    leave();
  }

  void TakeBack(std::unique_ptr<T> object, uint64_t generation) {
    if constexpr (requires { object->Release(); }) object->Release();
    const std::lock_guard lock(mutex_);
    if (generation == generation_ && idle_.size() < most_kept_) {
      idle_.push_back(std::move(object));
      changed_.notify_all();
    } else {
      --count_;
    }
  }

  const std::function<std::unique_ptr<T>()> make_;
  const size_t most_kept_;
  const size_t most_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<T>> idle_;
  std::list<char> waiting_;  // An entry for each caller, in order.
  size_t count_ = 0;         // Idle or on lease.
  uint64_t generation_ = 0;
};

}  // namespace hopwave
