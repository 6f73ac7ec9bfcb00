// The main thread only watches: for a signal, for failed devices and for stalled clients. It waits
// for no other thread without a timer, so the process ends in bounded time whatever is stuck.
//
// Ending without destructors loses nothing, since the state directory is safe at every moment.
#include "server/process/process.h"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/runtime/remote/process_link.h"
#include "server/process/log.h"
#include "server/server.h"

namespace hopwave::server {
namespace {

using std::chrono::milliseconds;

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

constexpr milliseconds kTick{50};
constexpr milliseconds kTrimInterval{250};

// For the last replies to reach their clients.
constexpr milliseconds kLinger{1000};

// For that, and for evicted handlers and the destructors to finish.
constexpr milliseconds kGrace{4000};

// SIGINT and SIGTERM. Threads inherit the mask, so this comes before any is started.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Whether one came within `time`, which is under a second.
  bool Await(std::chrono::nanoseconds time) const {
    const timespec timeout = {.tv_nsec = time.count()};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

// Ends the process after `limit`, unless the returned thread is destroyed first.
[[nodiscard]] std::jthread ExitAfter(milliseconds limit, int status) {
  return std::jthread([=](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    if (std::condition_variable_any().wait_for(lock, stop, limit,
                                               [&] { return stop.stop_requested(); })) {
      return;
    }
    alarm(1);  // The log may be what is stuck.
    Log(LogLevel::kWarning, "abandoned", "leaving behind work that has not stopped");
    std::_Exit(status);
  });
}

int Complain(const std::exception& error, bool as_json = false) {
  if (as_json) {
    Log(LogLevel::kError, "fatal", error.what(), {{"cause", error.what()}});
  } else {
    std::fprintf(stderr, "hopwave-server: %s\n", error.what());
  }
  const auto* const own = dynamic_cast<const Error*>(&error);
  return own != nullptr && own->code() == ErrorCode::kInvalidArgument ? kBadUsage : kFailure;
}

// Returns what to tell clients.
Error LogFailureOf(const Engine& engine) {
  const std::string cause = engine.failure();
  Error error(ErrorCode::kUnavailable,
              "the devices have failed, and the server must be restarted: " + cause);
  Log(LogLevel::kError, "fatal", error.what(), {{"cause", cause}});
  return error;
}

// It leaves room for what the limit does not count, which matters most in a small container.
uint64_t DefaultMemoryLimit() {
  constexpr uint64_t kUncounted = uint64_t{128} << 20;
  return HostMemory() - std::clamp(kUncounted, HostMemory() / 10, HostMemory() / 2);
}

// The program's code and its threads are not counted as they grow, so they get a share.
void LimitMemory(uint64_t limit) {
  constexpr uint64_t kLargestShare = uint64_t{64} << 20;
  HostBudget().set_limit(limit);
  HostBudget().Reserve(std::min(limit / 16, kLargestShare));
}

// Calls come on many threads, and each of glibc's arenas would keep the most that it ever held.
// malloc_trim() frees the holes in an arena but not its top, for which glibc's threshold rises with
// the largest message. Fixing that one also fixes the size at which each block is mapped afresh.
void KeepArenasSmall() {
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

void WarnIfOneOfMany() {
  const char* const count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr || std::string_view(count) == "1") return;
  Log(LogLevel::kWarning, "devices",
      "mpirun started several processes, and each is a separate server; add --mpi to make them "
      "one");
}

uint64_t CallsIn(Server& server) {
  const Admission::Occupancy now = server.admission().occupancy();
  return now.running + now.queued;
}

class Process {
 public:
  explicit Process(Flags flags) : flags_(std::move(flags)) {
    KeepArenasSmall();
    StartLog(flags_.log);
    if (!flags_.mpi) WarnIfOneOfMany();
    flags_.memory_limit ? LimitMemory(*flags_.memory_limit)
                        : HostBudget().set_limit(DefaultMemoryLimit());
  }

  int Run() {
    try {
      if (flags_.mpi) flags_.ranks.processes = JoinMpi(flags_.tuning.stall_limit);
      group() == nullptr || group()->membership().index == 0 ? Lead() : FollowLeader();
      if (group() != nullptr) group()->Leave();
      return 0;
    } catch (const std::exception& error) {
      const int status = Complain(error, flags_.log.json);
      // The launcher ends the other ranks for this. A tidy end would have them wait for this one.
      if (group() != nullptr) std::_Exit(status);
      timer_ = ExitAfter(kGrace, status);
      return status;
    }
  }

 private:
  ProcessGroup* group() const { return flags_.ranks.processes.get(); }

  void Lead() {
    if (group() != nullptr) {
      const auto pid = static_cast<uint64_t>(getpid());
      Log(LogLevel::kInfo, "leading",
          fmt::format("rank 0 is process {}; to stop the job, send it SIGTERM", pid),
          {{"pid", pid}});
    }
    Start();
    Serve();
    if (server_->engine().healthy()) Drain();
    if (!server_->engine().healthy()) Abort();
    timer_ = ExitAfter(kGrace, 0);
    server_->admission().EvictAll(
        {ErrorCode::kUnavailable,
         "the server stopped before the call had finished; make it again, or raise the server's "
         "--drain-timeout"});
    server_->Disconnect(linger_);
    server_.reset();
  }

  // A launcher signals every rank. This one stays, since the leader needs it while it drains.
  void FollowLeader() {
    const std::string rank = fmt::format("rank {}: ", group()->membership().index);
    std::future<void> done = std::async(
        std::launch::async, [&] { Follow(std::move(OpenRanks(flags_.ranks).ranks.front())); });
    for (bool overdue = false; done.wait_for(kTrimInterval) != std::future_status::ready;) {
      if (overdue) ExitFor(rank + group()->failure());
      overdue = !group()->failure().empty();
      malloc_trim(0);
    }
    try {
      done.get();
    } catch (const Error& error) {
      Fail(error.code(), "{}{}", rank, error.what());
    }
  }

  [[noreturn]] void ExitFor(const std::string& cause) const {
    std::_Exit(Complain(Error(ErrorCode::kUnavailable, cause), flags_.log.json));
  }

  void Start() {
    Watch([&] { server_.emplace(flags_); }, nullptr);
    Watch([&] { server_->LoadGraphs(); }, &server_->engine());
    std::printf("listening on %s\n", server_->Listen().c_str());
    std::fflush(stdout);
  }

  // Runs a step of the start on another thread. No client is waiting yet, so a stop need not
  // either.
  template <typename Step>
  void Watch(Step step, const Engine* engine) const {
    std::future<void> done = std::async(std::launch::async, step);
    while (done.wait_for(kTick) != std::future_status::ready) {
      if (engine != nullptr && !engine->healthy()) {
        LogFailureOf(*engine);
        std::_Exit(kFailure);
      }
      if (group() != nullptr && !group()->failure().empty()) ExitFor(group()->failure());
      if (signals_.Await({})) {
        Log(LogLevel::kInfo, "stopping", "stopping before being ready", {{"calls", uint64_t{0}}});
        std::_Exit(0);
      }
    }
    done.get();
  }

  void Serve() {
    for (uint64_t tick = 1; server_->engine().healthy() && !signals_.Await(kTick); ++tick) {
      server_->admission().EvictStalled();
      if (tick % (kTrimInterval / kTick) == 0) malloc_trim(0);
    }
  }

  void Drain() {
    timer_ = ExitAfter(flags_.drain_timeout + kGrace, 0);
    server_->StopServing({ErrorCode::kUnavailable,
                          "the server is stopping; call another, or this one after its restart"});
    const uint64_t calls = CallsIn(*server_);
    // gRPC also lingers for every idle client that is slow to answer its farewell.
    if (calls > 0) linger_ = kLinger;
    Log(LogLevel::kInfo, "stopping", fmt::format("stopping, with {} calls to finish", calls),
        {{"calls", calls}});
    const Stopwatch watch;
    while (CallsIn(*server_) > 0 && watch.elapsed() < flags_.drain_timeout &&
           server_->engine().healthy() && !signals_.Await(kTick)) {
      server_->admission().EvictStalled();
    }
  }

  [[noreturn]] void Abort() {
    timer_ = ExitAfter(2 * kLinger, kFailure);
    const Error cause = LogFailureOf(server_->engine());
    server_->StopServing(cause);
    server_->admission().EvictAll(cause);
    server_->Disconnect(kLinger);
    std::_Exit(kFailure);
  }

  Flags flags_;
  const StopSignals signals_;
  milliseconds linger_{0};
  std::jthread timer_;  // It runs on while the server is destroyed.
  std::optional<Server> server_;
};

}  // namespace

int Main(int argc, const char* const* argv) {
  try {
    const std::optional<Flags> flags = ParseFlags(argc, argv);
    if (flags && !flags->check_health) return Process(*flags).Run();
    if (flags) CheckHealth(*flags);
    return 0;
  } catch (const std::exception& error) {
    return Complain(error);
  }
}

}  // namespace hopwave::server
