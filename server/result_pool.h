// Search results that keep their memory from one call to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/queries.h"

namespace hopwave::server {

// Thread-safe. It never makes a caller wait: past the few that it keeps, results are made and
// freed.
class ResultPool {
 public:
  // The use of one result, which goes back to the pool at the end.
  class Lease {
   public:
    explicit Lease(ResultPool& pool);
    ~Lease();

    BfsResult& result() { return *result_; }

   private:
    ResultPool& pool_;
    uint64_t generation_;
    std::unique_ptr<BfsResult> result_;
  };

  ResultPool() { idle_.reserve(kMostIdle); }

  // Frees the idle results now, and those on lease when they come back.
  void Clear();

 private:
  static constexpr size_t kMostIdle = 4;

  std::mutex mutex_;
  uint64_t generation_ = 0;
  std::vector<std::unique_ptr<BfsResult>> idle_;
};

}  // namespace hopwave::server
