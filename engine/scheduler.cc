#include "engine/scheduler.h"

#include <absl/cleanup/cleanup.h>

#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/rank_worker.h"

namespace hopwave {
namespace {

bool IsCollective(const Job& job) {
  return std::visit(
      []<typename Kind>(const Kind& /*kind*/) { return std::is_base_of_v<job::Collective, Kind>; },
      job);
}

// A failed collective leaves the ranks out of step, and a CUDA error lasts as long as the process.
bool IsFatal(const Job& job, const std::exception& error) {
  const auto* const own = dynamic_cast<const Error*>(&error);
  return IsCollective(job) || (own != nullptr && own->code() == ErrorCode::kInternal);
}

// Releases the peers. Copies may still be queued on the caller's memory, so it then waits for them.
void GiveUp(Rank& rank) {
  rank.communicator->Abandon();
  try {
    rank.device->Wait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed runs nothing more.
  }
}

}  // namespace

Scheduler::Scheduler(std::vector<Rank> ranks, const Tuning& tuning)
    : ranks_(std::move(ranks)), tuning_(tuning) {
  if (ranks_.empty()) Fail(ErrorCode::kInvalidArgument, "an engine needs at least one rank");
  try {
    for (Rank& rank : ranks_) {
      devices_.push_back(rank.device->info());
      rank.communicator =
          std::make_unique<MeteredCommunicator>(std::move(rank.communicator), rank.count, traffic_);
      threads_.emplace_back([this, &rank] { Serve(rank); });
    }
    Run(job::PrepareWarmUp{});
    Run(job::WarmUp{});
  } catch (...) {
    Stop();
    throw;
  }
}

Scheduler::~Scheduler() { Stop(); }

void Scheduler::Stop() {
  const std::lock_guard lock(mutex_);
  job_ = nullptr;
  ++posted_;
  job_posted_.notify_all();
}

std::string Scheduler::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

Activity Scheduler::activity() const {
  const std::lock_guard lock(mutex_);
  Activity activity{.edges = edges_,
                    .collectives = traffic_.collectives,
                    .merge_bytes = traffic_.bytes,
                    .waiting = time_waiting_,
                    .running = time_running_};
  for (const Rank& rank : ranks_) activity.device_bytes.push_back(rank.device->bytes_in_use());
  return activity;
}

bool Scheduler::Run(const Job& job, Checkpoint checkpoint) {
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  const uint64_t ticket = tickets_++;
  next_caller_.wait(lock, [&] { return serving_ == ticket || !healthy_; });
  RequireHealth();
  const absl::Cleanup pass_turn = [&] {
    ++serving_;
    next_caller_.notify_all();
  };
  time_waiting_ += watch.elapsed();

  checkpoint();
  Post(job, lock);
  const std::exception_ptr error = std::exchange(error_, nullptr);
  RequireHealth();
  if (error) std::rethrow_exception(error);
  return done_;
}

// Even after a stall this waits for the ranks, since they use the caller's memory.
void Scheduler::Post(const Job& job, std::unique_lock<std::mutex>& lock) {
  const Stopwatch watch;
  job_ = &job;
  running_ = ranks_.size();
  done_ = true;
  ++posted_;
  job_posted_.notify_all();

  const auto finished = [&] { return running_ == 0; };
  if (IsCollective(job) && !job_finished_.wait_for(lock, tuning_.stall_limit, finished)) {
    NoteFailure(fmt::format("a collective has stalled for {:g} s",
                            std::chrono::duration<double>(tuning_.stall_limit).count()));
    for (Rank& rank : ranks_) rank.communicator->Interrupt();
  }
  job_finished_.wait(lock, finished);
  time_running_ += watch.elapsed();
}

// Only the first cause is kept, so that the peers' own errors, which follow, do not hide it.
void Scheduler::NoteFailure(std::string cause) {
  if (healthy_.exchange(false)) failure_ = std::move(cause);
  next_caller_.notify_all();
}

void Scheduler::RequireHealth() const {
  if (healthy_) return;
  Fail(ErrorCode::kUnavailable, "the devices have failed, and the server must be restarted: {}",
       failure_);
}

void Scheduler::Serve(Rank& rank) {
  RankWorker worker(rank, tuning_);
  std::unique_lock lock(mutex_);
  for (uint64_t seen = 0;; seen = posted_) {
    job_posted_.wait(lock, [&] { return posted_ != seen; });
    if (job_ == nullptr) return;
    const Job& job = *job_;
    lock.unlock();
    try {
      const bool done = worker.Run(job);
      lock.lock();
      done_ = done_ && done;
    } catch (const std::exception& error) {
      lock.lock();
      if (!error_) error_ = std::current_exception();
      if (IsFatal(job, error)) {
        NoteFailure(error.what());
        lock.unlock();
        GiveUp(rank);
        lock.lock();
      }
    }
    if (--running_ == 0) job_finished_.notify_one();
  }
}

}  // namespace hopwave
