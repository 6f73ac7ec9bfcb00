// Persistent threads that run one function together.
#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "base/barrier.h"

namespace hopwave {

// The CPUs that this process may run on.
int AvailableCores();

struct IndexRange {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
};

// Part `part` of [0, count) cut into `parts` nearly equal ranges.
constexpr IndexRange ShareOf(size_t count, size_t part, size_t parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

// The thread that calls Run() is member 0, so a team of one starts no thread. One caller at a time.
class ThreadTeam {
 public:
  explicit ThreadTeam(int size);
  ~ThreadTeam();

  int size() const { return size_; }

  // Calls work(member) on every member, and returns when all have. `work` must not throw.
  void Run(absl::FunctionRef<void(int)> work);

  // Inside Run(): waits until every member has called it.
  void Meet() { barrier_.Meet(); }

  // Hands [0, count) to work(member, range), `grain` indices at a time. A single range runs on the
  // caller and wakes no one.
  template <typename Work>
  void ForEachRange(size_t count, size_t grain, Work work) {
    if (count <= grain) return work(0, IndexRange{0, count});
    std::atomic<size_t> cursor = 0;
    Run([&](int member) {
      for (size_t begin = 0; (begin = cursor.fetch_add(grain)) < count;) {
        work(member, IndexRange{begin, std::min(begin + grain, count)});
      }
    });
  }

  // The same, as visit(index).
  template <typename Visit>
  void ForEachIndex(size_t count, size_t grain, Visit visit) {
    ForEachRange(count, grain, [&](int /*member*/, IndexRange range) {
      const Visit own = visit;  // The compiler then knows that no store changes it.
      for (size_t i = range.begin; i < range.end; ++i) own(i);
    });
  }

  // As ForEachRange(), but only over part `part` of `parts`, which are cut at whole grains.
  template <typename Work>
  void ForEachInPart(size_t count, size_t grain, size_t part, size_t parts, Work work) {
    const IndexRange grains = ShareOf((count + grain - 1) / grain, part, parts);
    ForEachIndex(grains.size(), 1, [&](size_t i) {
      const size_t begin = (grains.begin + i) * grain;
      work(IndexRange{begin, std::min(begin + grain, count)});
    });
  }

 private:
  void Serve(int member);

  const int size_;
  Barrier barrier_;
  const absl::FunctionRef<void(int)>* work_ = nullptr;
  std::vector<std::jthread> threads_;
};

}  // namespace hopwave
