// Time since a moment.
#pragma once

#include <chrono>

namespace hopwave {

class Stopwatch {
 public:
  std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline double Milliseconds(std::chrono::duration<double, std::milli> time) { return time.count(); }

}  // namespace hopwave
