// The one order in which all ranks run jobs, and a thread for each rank of this process.
//
// A lone CPU rank has no thread, and runs each job on its caller's. Handing a job over and back
// takes longer than a whole search of a small graph.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/checkpoint.h"
#include "engine/activity.h"
#include "engine/jobs.h"
#include "sharding/metered_communicator.h"

namespace hopwave {

class RankWorker;
class Relay;

// Thread-safe. Callers are served first come, first served, one job each.
class Scheduler {
 public:
  // Either all the ranks, or the first of a ProcessGroup.
  Scheduler(std::vector<Rank> ranks, const Tuning& tuning);
  ~Scheduler();

  std::span<const DeviceInfo> devices() const { return devices_; }
  bool shares_host_memory() const { return ranks_.front().device->shares_host_memory(); }
  bool reads_peers() const { return ranks_.front().reads_peers; }
  bool gathers_rows() const { return GathersRows(ranks_.front()); }
  bool batches_pairs() const {
    return reads_peers() && ranks_.front().device->pair_kernels() != nullptr;
  }
  const Tuning& tuning() const { return tuning_; }
  uint32_t processes() const { return relay_ ? ranks_.front().count : 1; }
  int own_threads() const;  // Of this process's ranks.

  bool healthy() const { return healthy_ && FailureElsewhere().empty(); }
  std::string failure() const;

  Activity activity() const;
  void CountEdges(uint64_t edges) { edges_.fetch_add(edges, std::memory_order_relaxed); }

  // Names something that the ranks are about to make.
  template <typename Id>
  Id NewId() {
    return Id{++ids_made_};
  }

  // Runs `job` on every rank and waits for them all. Returns false if it is to be repeated. Raises
  // the first error of any rank. `checkpoint` is called when the job's turn comes.
  bool Run(const Job& job, Checkpoint checkpoint = NeverStop);

 private:
  void Serve(Rank& rank);
  void Stop();
  std::string FailureElsewhere() const;

  // These are called with the mutex held.
  void Execute(const Job& job, Rank& rank, RankWorker& worker, std::unique_lock<std::mutex>& lock);
  void Post(const Job& job, std::unique_lock<std::mutex>& lock);
  void NoteFailure(std::string cause);
  void RequireHealth();

  Traffic traffic_;
  std::vector<Rank> ranks_;
  std::vector<const MeteredCommunicator*> meters_;  // Of the same ranks.
  std::unique_ptr<Relay> relay_;
  Tuning tuning_;
  std::vector<DeviceInfo> devices_;
  std::atomic<uint64_t> ids_made_ = 0;
  std::atomic<bool> healthy_ = true;
  std::atomic<uint64_t> edges_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable next_caller_;
  std::condition_variable job_posted_;
  std::condition_variable job_finished_;
  uint64_t tickets_ = 0;      // Handed to callers.
  uint64_t serving_ = 0;      // The ticket whose turn it is.
  uint64_t posted_ = 0;       // Jobs handed to the ranks.
  const Job* job_ = nullptr;  // Posting none stops them.
  size_t running_ = 0;
  bool done_ = true;
  std::exception_ptr error_;
  std::string failure_;  // Why the ranks are no longer healthy.
  std::chrono::nanoseconds time_waiting_{};
  std::chrono::nanoseconds time_running_{};

  std::unique_ptr<RankWorker> lone_worker_;  // If there are no threads.
  std::vector<std::jthread> threads_;
};

// Something that the ranks hold, whether or not they finished making it. Drop{id} is run when this
// is destroyed.
template <typename Id, typename Drop>
struct Held {
  explicit Held(std::shared_ptr<Scheduler> owner)
      : scheduler(std::move(owner)), id(scheduler->NewId<Id>()) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;

  ~Held() {
    try {
      scheduler->Run(Drop{id});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Only failed devices refuse, and their memory goes with the scheduler.
    }
  }

  const std::shared_ptr<Scheduler> scheduler;
  const Id id;
};

}  // namespace hopwave
