#include "client/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>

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
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  bool drawn = false;
  while (!timer.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::fputs(fmt::format("\r{:.0f} s  {}\x1b[K", elapsed.count(), text_).c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs("\r\x1b[K", stderr);
}

}  // namespace hopwave::cli
