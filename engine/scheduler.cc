#include "engine/scheduler.h"

#include <absl/cleanup/cleanup.h>

#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "engine/rank_worker.h"

namespace hopwave {
namespace {

// A failed collective leaves the ranks out of step, and a CUDA error lasts as long as the process.
bool IsFatal(const Job& job, const std::exception& error) {
  const auto* const own = dynamic_cast<const Error*>(&error);
  if (own != nullptr && own->code() == ErrorCode::kInternal) return true;
  return std::visit(
      []<typename Kind>(const Kind& /*kind*/) { return std::is_base_of_v<job::Collective, Kind>; },
      job);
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

bool Scheduler::Run(const Job& job, Checkpoint checkpoint) {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = tickets_++;
  next_caller_.wait(lock, [&] { return serving_ == ticket; });
  const absl::Cleanup pass_turn = [&] {
    ++serving_;
    next_caller_.notify_all();
  };

  checkpoint();
  if (healthy_) {
    job_ = &job;
    running_ = ranks_.size();
    done_ = true;
    ++posted_;
    job_posted_.notify_all();
    job_finished_.wait(lock, [&] { return running_ == 0; });
  }

  const std::exception_ptr error = std::exchange(error_, nullptr);
  if (!healthy_) {
    Fail(ErrorCode::kUnavailable, "the devices have failed, and the server must be restarted: {}",
         failure_);
  }
  if (error) std::rethrow_exception(error);
  return done_;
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
        // The cause is noted first, so that the peers' own errors, which follow, do not hide it.
        if (healthy_.exchange(false)) failure_ = error.what();
        lock.unlock();
        GiveUp(rank);
        lock.lock();
      }
    }
    if (--running_ == 0) job_finished_.notify_one();
  }
}

}  // namespace hopwave
