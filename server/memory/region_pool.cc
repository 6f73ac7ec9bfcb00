#include "server/memory/region_pool.h"

#include <algorithm>
#include <utility>

namespace hopwave::server {
namespace {

constexpr std::chrono::seconds kLongestIdle{10};

// A result's region holds a descriptor.
constexpr size_t kMostIdleRegions = 256;

}  // namespace

RegionPool::RegionPool() : thread_([this](const std::stop_token& stop) { Reap(stop); }) {
  SetSpareMemory(this);
}

RegionPool::~RegionPool() { SetSpareMemory(nullptr); }

void RegionPool::Keep(const Owner& owner, std::shared_ptr<WarmRegion> region) {
  const std::lock_guard lock(mutex_);
  // Calls that read one region at once each bring it back.
  if (const auto same = std::ranges::find(idle_, region, &Idle::region); same != idle_.end()) {
    Doom(same);
  }
  idle_bytes_ += region->size();
  idle_.push_back({owner, std::move(region), Clock::now()});
  if (owner.expired()) Doom(std::prev(idle_.end()));
  if (idle_.size() > kMostIdleRegions) Doom(idle_.begin());
  if (idle_.size() == 1) changed_.notify_one();
}

std::shared_ptr<WarmRegion> RegionPool::Take(const Owner& owner, size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto newest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) {
    return !idle.owner.owner_before(owner) && !owner.owner_before(idle.owner) &&
           wire::RegionSuits(idle.region->size(), bytes);
  });
  if (newest == idle_.rend()) return nullptr;
  std::shared_ptr<WarmRegion> region = std::move(newest->region);
  idle_bytes_ -= region->size();
  idle_.erase(std::prev(newest.base()));
  return region;
}

void RegionPool::DropOrphans() {
  const std::lock_guard lock(mutex_);
  for (auto next = idle_.begin(); next != idle_.end();) {
    if (const auto idle = next++; idle->owner.expired()) Doom(idle);
  }
}

uint64_t RegionPool::KeepOnly(uint64_t bytes) {
  if (const uint64_t kept = idle_bytes_; kept <= bytes) return kept;
  List freed;  // After the lock, and before the caller takes their place.
  const std::lock_guard lock(mutex_);
  while (idle_bytes_ > bytes) {
    Doom(idle_.begin());
    if (doomed_.back().region->pin == nullptr) freed.splice(freed.end(), doomed_, --doomed_.end());
  }
  return idle_bytes_;
}

void RegionPool::Doom(List::iterator idle) {
  idle_bytes_ -= idle->region->size();
  doomed_.splice(doomed_.end(), idle_, idle);
  changed_.notify_one();
}

void RegionPool::Reap(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !idle_.empty() || !doomed_.empty(); }) &&
         !stop.stop_requested()) {
    if (!idle_.empty()) {
      const Clock::time_point due = idle_.front().since + kLongestIdle;
      changed_.wait_until(lock, stop, due, [&] { return !doomed_.empty(); });
    }
    while (!idle_.empty() && idle_.front().since + kLongestIdle <= Clock::now())
      Doom(idle_.begin());
    List doomed = std::exchange(doomed_, {});
    lock.unlock();
    doomed.clear();
    lock.lock();
  }
}

}  // namespace hopwave::server
