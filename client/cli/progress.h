// Showing that long work is moving.
#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace hopwave::cli {

// One line on standard error, with the time so far. It shows only on a terminal, only once the work
// has taken a moment, and is erased at the end.
class ProgressLine {
 public:
  ProgressLine();

  void Set(std::string text);

 private:
  void Draw(const std::stop_token& stop);

  std::mutex mutex_;
  std::string text_;
  std::jthread drawer_;
};

}  // namespace hopwave::cli
