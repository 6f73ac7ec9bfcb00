#include "client/cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>

#include "base/stopwatch.h"

namespace hopwave::cli {

ProgressLine::ProgressLine() {
  if (isatty(STDERR_FILENO) != 0) {
    drawer_ = std::jthread([this](const std::stop_token& stop) { Draw(stop); });
  }
}

void ProgressLine::Set(std::string text) {
  const std::lock_guard lock(mutex_);
  text_ = std::move(text);
}

void ProgressLine::Draw(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPeriod(250);
  const Stopwatch watch;
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  bool drawn = false;
  while (!timer.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = watch.elapsed();
    std::fputs(fmt::format("\r{:.0f} s  {}\x1b[K", elapsed.count(), text_).c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs("\r\x1b[K", stderr);
}

}  // namespace hopwave::cli
