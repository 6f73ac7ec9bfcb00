// Search results that keep their memory from one call to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace hopwave::server {

// Thread-safe. No caller waits for another's result: past the few that it keeps, results are made
// and freed.
template <typename Result>
class ResultPool {
 public:
  // The use of one result, which goes back to the pool at the end.
  class Lease {
   public:
    explicit Lease(ResultPool& pool) : pool_(pool) {
      const std::lock_guard lock(pool_.mutex_);
      generation_ = pool_.generation_;
      if (pool_.idle_.empty()) {
        result_ = std::make_unique<Result>();
      } else {
        result_ = std::move(pool_.idle_.back());
        pool_.idle_.pop_back();
      }
    }

    ~Lease() {
      const std::lock_guard lock(pool_.mutex_);
      if (generation_ == pool_.generation_ && pool_.idle_.size() < kMostIdle) {
        pool_.idle_.push_back(std::move(result_));
      }
    }

    Result& result() { return *result_; }

   private:
    ResultPool& pool_;
    uint64_t generation_;
    std::unique_ptr<Result> result_;
  };

  ResultPool() { idle_.reserve(kMostIdle); }

  // Frees the idle results now, and those on lease when they come back.
  void Clear() {
    std::vector<std::unique_ptr<Result>> freed;  // Outside the lock: it may wait for the devices.
    freed.reserve(kMostIdle);
    const std::lock_guard lock(mutex_);
    ++generation_;
    idle_.swap(freed);
  }

 private:
  static constexpr size_t kMostIdle = 4;

  std::mutex mutex_;
  uint64_t generation_ = 0;
  std::vector<std::unique_ptr<Result>> idle_;
};

}  // namespace hopwave::server
