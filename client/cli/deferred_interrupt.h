// Time to tidy up after Ctrl-C.
#pragma once

#include <array>
#include <csignal>
#include <stop_token>
#include <thread>

namespace hopwave::cli {

// While this lives, SIGHUP, SIGINT and SIGTERM only request a stop. The signal takes its usual
// course when this is destroyed. One may exist at a time.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  static constexpr std::array kSignals = {SIGHUP, SIGINT, SIGTERM};

  std::array<sighandler_t, kSignals.size()> earlier_handlers_{};
  std::stop_source stop_;
  std::thread watcher_;
};

}  // namespace hopwave::cli
