// An open file or socket.
#pragma once

#include <unistd.h>

#include <utility>

namespace hopwave {

// Closes it when destroyed. A negative number is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // Returns what close() does.
  int Close() { return number_ < 0 ? 0 : close(std::exchange(number_, -1)); }

 private:
  int number_;
};

}  // namespace hopwave
