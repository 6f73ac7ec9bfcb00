// The one order in which all ranks run jobs, and a thread for each rank of this process.
//
// A lone CPU rank has no thread, and runs each job on its caller's. Handing a job over and back
// takes longer than a whole search of a small graph.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/checkpoint.h"
#include "engine/runtime/activity.h"
#include "engine/runtime/job.h"
#include "sharding/metered_communicator.h"

namespace hopwave {

class ProcessLink;

// Thread-safe. Callers are served first come, first served, one turn each.
class Scheduler {
 public:
  // The sole use of the ranks, for jobs that no other may come between.
  class Turn {
   public:
    // Calls `checkpoint` first, and again if it has had to wait.
    Turn(Scheduler& scheduler, Checkpoint checkpoint);
    Turn(const Turn&) = delete;
    ~Turn() { scheduler_.PassTurn(); }

    // Runs `job` once on every rank, and waits for them all. Returns whether all are done. Raises
    // the first error of any rank.
    template <Job J>
    bool Run(const J& job) const {
      return scheduler_.RunOnce({kJobNumber<J>, &job});
    }

   private:
    Scheduler& scheduler_;
  };

  // Either all the ranks, or the first of a ProcessGroup.
  Scheduler(std::vector<Rank> ranks, const Tuning& tuning);
  ~Scheduler();

  std::span<const DeviceInfo> devices() const { return devices_; }
  bool shares_host_memory() const { return ranks_.front().device->shares_host_memory(); }
  bool reads_peers() const { return ranks_.front().reads_peers; }
  bool gathers_rows() const { return ranks_.front().gathers_rows(); }
  const Tuning& tuning() const { return tuning_; }
  uint32_t processes() const { return link_ ? ranks_.front().count : 1; }
  int own_threads() const;  // Of this process's ranks.

  bool healthy() const { return healthy_ && FailureElsewhere().empty(); }
  std::string failure() const;

  Activity activity() const;
  void CountEdges(uint64_t edges) { edges_.fetch_add(edges, std::memory_order_relaxed); }

  uint64_t NewHandleNumber() { return ++handles_made_; }

  // Runs `job` until it is done, and lets other callers in between its turns.
  template <Job J>
  void Run(J job, Checkpoint checkpoint = NeverStop) {
    while (!Turn(*this, checkpoint).Run(job)) {
      if constexpr (requires { job.Continue(); }) job.Continue();
    }
  }

  // Has the ranks free what they hold under that number, if they are well.
  void Drop(uint64_t number) noexcept;

 private:
  bool AwaitTurn();
  void PassTurn();
  bool RunOnce(JobRef job);
  void Serve(Rank& rank);
  void Stop();
  std::string FailureElsewhere() const;

  // These are called with the mutex held.
  void Execute(JobRef job, Rank& rank, RankWorker& worker, std::unique_lock<std::mutex>& lock);
  void Post(JobRef job, std::unique_lock<std::mutex>& lock);
  void NoteFailure(std::string cause);
  void RequireHealth();

  Traffic traffic_;
  std::vector<Rank> ranks_;
  std::vector<const MeteredCommunicator*> meters_;  // Of the same ranks.
  std::unique_ptr<ProcessLink> link_;
  Tuning tuning_;
  std::vector<DeviceInfo> devices_;
  std::atomic<uint64_t> handles_made_ = 0;
  std::atomic<bool> healthy_ = true;
  std::atomic<uint64_t> edges_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable next_caller_;
  std::condition_variable job_posted_;
  std::condition_variable job_finished_;
  uint64_t tickets_ = 0;       // Handed to callers.
  uint64_t serving_ = 0;       // The ticket whose turn it is.
  uint64_t posted_ = 0;        // Jobs handed to the ranks.
  std::optional<JobRef> job_;  // Posting none stops them.
  size_t running_ = 0;
  bool done_ = true;
  std::exception_ptr error_;
  std::string failure_;  // Why the ranks are no longer healthy.
  std::chrono::nanoseconds time_waiting_{};
  std::chrono::nanoseconds time_running_{};

  std::unique_ptr<RankWorker> lone_worker_;  // If there are no threads.
  std::vector<std::jthread> threads_;
};

// A T on each rank, whether or not they finished making it. They free it when this is destroyed.
template <typename T>
class Held {
 public:
  explicit Held(std::shared_ptr<Scheduler> scheduler)
      : scheduler_(std::move(scheduler)), handle_{scheduler_->NewHandleNumber()} {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { scheduler_->Drop(handle_.number); }

  const std::shared_ptr<Scheduler>& scheduler() const { return scheduler_; }
  Handle<T> handle() const { return handle_; }

 private:
  std::shared_ptr<Scheduler> scheduler_;
  Handle<T> handle_;
};

}  // namespace hopwave
