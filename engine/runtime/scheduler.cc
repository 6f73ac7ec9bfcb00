#include "engine/runtime/scheduler.h"

#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/runtime/remote/process_link.h"

namespace hopwave {
namespace {

using Scratch = DeviceArray<Word>;

struct PrepareWarmUp {
  Handle<Scratch> scratch;

  void Run(RankWorker& worker) const {
    worker.device().Bind();
    worker.Make(scratch, worker.device(), 2 * size_t{worker.rank().count});
  }
  void List(Routes& /*routes*/) {}
};

// Runs each collective once, since the first use of one sets up connections and allocates.
struct WarmUp {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<Scratch> scratch;

  void Run(RankWorker& worker) const {
    const uint32_t ranks = worker.rank().count;
    Communicator& communicator = *worker.rank().communicator;
    Word* const words = worker[scratch].data();
    const Parts parts{words, sizeof(Word)};
    worker.device().Fill(words, 0, worker[scratch].bytes());
    communicator.AllReduceSum(words, ranks);
    communicator.AllReduceMin(reinterpret_cast<uint32_t*>(words), 2 * size_t{ranks});
    communicator.AllGather({parts});
    communicator.AllToAll(parts, words + ranks);
    communicator.Wait();
  }
  void List(Routes& /*routes*/) {}
};

struct DropObject {
  uint64_t number;

  void Run(RankWorker& worker) const {
    worker.device().Wait();  // Its last kernels may still be queued.
    worker.Drop(number);
  }
  void List(Routes& /*routes*/) {}
};

}  // namespace

Scheduler::Turn::Turn(Scheduler& scheduler, Checkpoint checkpoint) : scheduler_(scheduler) {
  checkpoint();
  if (!scheduler.AwaitTurn()) return;
  try {
    checkpoint();
  } catch (...) {
    scheduler.PassTurn();
    throw;
  }
}

Scheduler::Scheduler(std::vector<Rank> ranks, const Tuning& tuning)
    : ranks_(std::move(ranks)), tuning_(tuning) {
  if (ranks_.empty()) Fail(ErrorCode::kInvalidArgument, "an engine needs at least one rank");
  for (Rank& rank : ranks_) {
    devices_.push_back(rank.device->info());
    meters_.push_back(&Meter(rank, traffic_));
  }
  if (Rank& first = ranks_.front(); first.processes != nullptr) {
    link_ = std::make_unique<ProcessLink>(first, traffic_, tuning);
    devices_.assign(link_->devices().begin(), link_->devices().end());
    tuning_ = link_->tuning();
  }
  try {
    if (devices_.size() == 1 && shares_host_memory() && !link_) {
      lone_worker_ = std::make_unique<RankWorker>(ranks_.front(), tuning_);
    } else {
      for (Rank& rank : ranks_) threads_.emplace_back([this, &rank] { Serve(rank); });
    }
    const Handle<Scratch> scratch{NewHandleNumber()};
    Run(PrepareWarmUp{scratch});
    Run(WarmUp{scratch});
  } catch (...) {
    Stop();
    throw;
  }
}

Scheduler::~Scheduler() { Stop(); }

void Scheduler::Stop() {
  const std::lock_guard lock(mutex_);
  job_.reset();
  ++posted_;
  job_posted_.notify_all();
}

int Scheduler::own_threads() const {
  int threads = 0;
  for (const Rank& rank : ranks_) threads += rank.team->size();
  return threads;
}

std::string Scheduler::failure() const {
  const std::lock_guard lock(mutex_);
  return healthy_ ? FailureElsewhere() : failure_;
}

std::string Scheduler::FailureElsewhere() const {
  return link_ ? ranks_.front().processes->failure() : "";
}

Activity Scheduler::activity() const {
  const std::lock_guard lock(mutex_);
  Activity activity{.edges = edges_,
                    .collectives = traffic_.collectives,
                    .merge_bytes = traffic_.bytes,
                    .waiting = time_waiting_,
                    .running = time_running_};
  for (const Rank& rank : ranks_) activity.device_bytes.push_back(rank.device->bytes_in_use());
  if (link_) link_->AddOthersTo(activity);
  return activity;
}

void Scheduler::Drop(uint64_t number) noexcept {
  try {
    Run(DropObject{number});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Only failed devices refuse, and their memory goes with the scheduler.
  }
}

// Returns whether it had to wait.
bool Scheduler::AwaitTurn() {
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  const uint64_t ticket = tickets_++;
  const bool waits = serving_ != ticket;
  next_caller_.wait(lock, [&] { return serving_ == ticket || !healthy_; });
  RequireHealth();
  time_waiting_ += watch.elapsed();
  return waits;
}

void Scheduler::PassTurn() {
  const std::lock_guard lock(mutex_);
  ++serving_;
  next_caller_.notify_all();
}

bool Scheduler::RunOnce(JobRef job) {
  std::unique_lock lock(mutex_);
  const Stopwatch run;
  done_ = true;
  lone_worker_ ? Execute(job, ranks_.front(), *lone_worker_, lock) : Post(job, lock);
  time_running_ += run.elapsed();
  const std::exception_ptr error = std::exchange(error_, nullptr);
  RequireHealth();
  if (error) std::rethrow_exception(error);
  return done_;
}

// Even after a stall this waits for the ranks, since they use the caller's memory.
void Scheduler::Post(JobRef job, std::unique_lock<std::mutex>& lock) {
  job_ = job;
  running_ = ranks_.size();
  ++posted_;
  job_posted_.notify_all();

  const auto finished = [&] { return running_ == 0; };
  if (job.type().kind != JobKind::kLocal &&
      !job_finished_.wait_for(lock, tuning_.stall_limit, finished)) {
    std::string cause = fmt::format("a step has stalled for {:g} s",
                                    std::chrono::duration<double>(tuning_.stall_limit).count());
    for (const MeteredCommunicator* meter : meters_) cause += "; " + meter->Describe();
    NoteFailure(std::move(cause));
    for (Rank& rank : ranks_) Interrupt(rank);
  }
  job_finished_.wait(lock, finished);
}

// Only the first cause is kept, so that the peers' own errors, which follow, do not hide it.
void Scheduler::NoteFailure(std::string cause) {
  if (healthy_.exchange(false)) failure_ = std::move(cause);
  next_caller_.notify_all();
}

void Scheduler::RequireHealth() {
  if (std::string cause = FailureElsewhere(); !cause.empty()) NoteFailure(std::move(cause));
  if (healthy_) return;
  Fail(ErrorCode::kUnavailable, "the devices have failed, and the server must be restarted: {}",
       failure_);
}

void Scheduler::Serve(Rank& rank) {
  RankWorker worker(rank, tuning_);
  std::unique_lock lock(mutex_);
  for (uint64_t seen = 0;; seen = posted_) {
    job_posted_.wait(lock, [&] { return posted_ != seen; });
    if (!job_) break;
    Execute(*job_, rank, worker, lock);
    if (--running_ == 0) job_finished_.notify_one();
  }
  if (link_) link_->Dismiss();
}

void Scheduler::Execute(JobRef job, Rank& rank, RankWorker& worker,
                        std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  try {
    const bool done = link_ ? link_->Lead(job, worker) : job.Run(worker);
    lock.lock();
    done_ = done_ && done;
  } catch (const std::exception& error) {
    lock.lock();
    if (!error_) error_ = std::current_exception();
    if (!IsFatal(job, error)) return;
    NoteFailure(error.what());
    lock.unlock();
    GiveUp(rank);
    lock.lock();
  }
}

}  // namespace hopwave
