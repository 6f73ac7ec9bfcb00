#include "client/cpp/region_store.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <map>
#include <utility>
#include <vector>

namespace hopwave::client {
namespace {

constexpr std::chrono::seconds kLongestIdle{10};

// A few threads fill the memory's bandwidth.
constexpr size_t kMostCopiers = 8;
constexpr size_t kLeastBytesEach = size_t{4} << 20;

struct UsersRegions {
  std::mutex mutex;
  std::map<const std::byte*, std::weak_ptr<OwnRegion>> by_start;
};

UsersRegions& AllUsersRegions() {
  static auto* const all = new UsersRegions();
  return *all;
}

void CopyInParallel(std::span<const std::byte> from, std::byte* to) {
  const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMostCopiers);
  const size_t parts = std::clamp<size_t>(from.size() / kLeastBytesEach, 1, cores);
  const auto copy = [&](size_t part) {
    const size_t begin = from.size() * part / parts;
    std::memcpy(to + begin, from.data() + begin, from.size() * (part + 1) / parts - begin);
  };
  std::vector<std::future<void>> others(parts - 1);
  for (size_t part = 1; part < parts; ++part) others[part - 1] = std::async(copy, part);
  copy(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace

std::shared_ptr<OwnRegion> OwnRegion::Create(size_t bytes) {
  static std::atomic<uint64_t> made = 0;
  std::unique_ptr<wire::Region> mapped = wire::Region::Create(wire::RegionBytesFor(bytes));
  if (mapped == nullptr) return nullptr;
  return std::make_shared<OwnRegion>(OwnRegion{++made, std::move(mapped)});
}

std::shared_ptr<OwnRegion> OwnRegion::CreateForUser(size_t bytes) {
  std::shared_ptr<OwnRegion> region = Create(bytes);
  if (region == nullptr) return nullptr;
  UsersRegions& all = AllUsersRegions();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.by_start, [](const auto& entry) { return entry.second.expired(); });
  all.by_start[region->mapped->bytes().data()] = region;
  return region;
}

std::shared_ptr<OwnRegion> OwnRegion::Holding(std::span<const std::byte> bytes) {
  UsersRegions& all = AllUsersRegions();
  const std::lock_guard lock(all.mutex);
  const auto after = all.by_start.upper_bound(bytes.data());
  if (after == all.by_start.begin()) return nullptr;
  std::shared_ptr<OwnRegion> region = std::prev(after)->second.lock();
  const auto end_of = [](auto span) {
    return reinterpret_cast<uintptr_t>(span.data()) + span.size();
  };
  return region != nullptr && end_of(bytes) <= end_of(region->mapped->bytes()) ? region : nullptr;
}

std::shared_ptr<OwnRegion> RegionStore::CopyIn(std::span<const std::byte> bytes) {
  std::shared_ptr<OwnRegion> region = Take(bytes.size());
  if (region == nullptr) region = OwnRegion::Create(bytes.size());
  if (region != nullptr) CopyInParallel(bytes, region->mapped->bytes().data());
  return region;
}

std::shared_ptr<OwnRegion> RegionStore::Take(size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto newest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) {
    return wire::RegionSuits(idle.region->mapped->bytes().size(), bytes);
  });
  if (newest == idle_.rend()) return nullptr;
  std::shared_ptr<OwnRegion> region = std::move(newest->region);
  idle_.erase(std::prev(newest.base()));
  return region;
}

void RegionStore::Keep(std::shared_ptr<OwnRegion> region) {
  const std::lock_guard lock(mutex_);
  idle_.push_back({std::move(region), Clock::now()});
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& stop) { FreeIdle(stop); });
  }
  changed_.notify_one();
}

void RegionStore::FreeIdle(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !idle_.empty(); }) && !stop.stop_requested()) {
    changed_.wait_until(lock, stop, idle_.front().since + kLongestIdle, [] { return false; });
    idle_.remove_if([](const Idle& idle) { return idle.since + kLongestIdle <= Clock::now(); });
    lock.unlock();
    after_idle_();
    lock.lock();
  }
}

}  // namespace hopwave::client
