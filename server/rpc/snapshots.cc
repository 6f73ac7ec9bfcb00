#include "server/rpc/snapshots.h"

#include <algorithm>
#include <random>
#include <vector>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {

std::string Snapshots::Hold(FoundGraph found, Seconds lease) {
  if (!(lease.count() > 0 && lease.count() <= kLongestLease.count())) {
    Fail(ErrorCode::kInvalidArgument,
         "a lease of {} s was asked for; give more than 0, and at most {}", lease.count(),
         kLongestLease.count());
  }
  // No one can guess it, and it means nothing else after a restart.
  std::random_device entropy;
  std::string name = fmt::format("{}@{}{:016x}", found.graph->name(), Reference::kSnapshot,
                                 std::uniform_int_distribution<uint64_t>()(entropy));
  const auto length = std::chrono::duration_cast<Clock::duration>(lease);

  const std::lock_guard lock(mutex_);
  if (by_name_.size() == kMost) {
    Fail(ErrorCode::kResourceExhausted,
         "the server holds {} snapshots, which is its limit; release some", kMost);
  }
  by_name_[name] = {std::move(found), length, Clock::now() + length};
  if (!expiry_.joinable())
    expiry_ = std::jthread([this](const std::stop_token& stop) { Expire(stop); });
  has_news_ = true;
  changed_.notify_all();
  return name;
}

FoundGraph Snapshots::Use(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) {
    Fail(ErrorCode::kNotFound,
         "the snapshot {} was released, its lease ran out, or the server has restarted; take "
         "another",
         Quote(name));
  }
  found->second.end = Clock::now() + found->second.lease;
  return found->second.found;
}

// A graph is freed after the lock is, since that waits for the ranks.
void Snapshots::Release(std::string_view name) {
  decltype(by_name_)::node_type released;
  const std::lock_guard lock(mutex_);
  if (const auto found = by_name_.find(name); found != by_name_.end())
    released = by_name_.extract(found);
}

void Snapshots::Expire(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<decltype(by_name_)::node_type> expired;
    std::unique_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    Clock::time_point next = now + std::chrono::hours(1);
    for (auto held = by_name_.begin(); held != by_name_.end();) {
      next = std::min(next, held->second.end);
      if (const auto one = held++; one->second.end <= now) expired.push_back(by_name_.extract(one));
    }
    changed_.wait_until(lock, stop, next, [&] { return std::exchange(has_news_, false); });
  }
}

}  // namespace hopwave::server
