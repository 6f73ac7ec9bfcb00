#include "server/result_pool.h"

namespace hopwave::server {

ResultPool::Lease::Lease(ResultPool& pool) : pool_(pool) {
  const std::lock_guard lock(pool_.mutex_);
  generation_ = pool_.generation_;
  if (pool_.idle_.empty()) {
    result_ = std::make_unique<BfsResult>();
  } else {
    result_ = std::move(pool_.idle_.back());
    pool_.idle_.pop_back();
  }
}

ResultPool::Lease::~Lease() {
  const std::lock_guard lock(pool_.mutex_);
  if (generation_ == pool_.generation_ && pool_.idle_.size() < kMostIdle) {
    pool_.idle_.push_back(std::move(result_));
  }
}

void ResultPool::Clear() {
  const std::lock_guard lock(mutex_);
  ++generation_;
  idle_.clear();
}

}  // namespace hopwave::server
