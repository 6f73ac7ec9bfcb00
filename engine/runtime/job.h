// What the ranks are asked to do. Every rank runs every job, in one order.
//
// A job is a plain struct beside the code that needs it. It has these members:
//
//   void Run(RankWorker&) const   Does one rank's part. If it returns bool instead, it is run turn
//                                 after turn until that is true on every rank.
//   void List(Routes&)            Shows each of its spans, with its way between processes.
//   void Continue()               Optional. Forgets what only the first turn needs.
//   kKind                         Optional. A static JobKind.
//   std::byte* Room(RankWorker&)  Optional. Memory that is set aside for its arrays, if they may
//                                 pass kStandingRoom and it must not be declined.
//
// Its spans are the caller's, and last until it returns. Where one is written, each rank writes its
// own part. A pointer is for rank 0 alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "engine/runtime/rank_worker.h"
#include "engine/runtime/remote/routes.h"

namespace hopwave {

enum class JobKind {
  // It may allocate or free, and so runs no collective. One that is refused leaves the ranks well.
  kLocal,
  // The same, and it is short whatever it is given. If it takes long, a rank is stuck.
  kBounded,
  // A turn of it is at most a level or two. It runs collectives, and so allocates nothing on a
  // device. If it fails, the ranks are
  // out of step for good.
  kCollective,
};

inline constexpr size_t kMostJobBytes = 448;

template <typename T>
concept Job = std::is_trivially_copyable_v<T> && sizeof(T) <= kMostJobBytes &&
              requires(T job, RankWorker& worker, Routes& routes) {
                std::as_const(job).Run(worker);
                job.List(routes);
              };

// A job's members, for code that does not know its type.
struct JobType {
  JobKind kind = JobKind::kLocal;
  size_t size;
  bool (*run)(const void* job, RankWorker& worker);
  void (*list)(void* job, Routes& routes);
  std::byte* (*room)(const void* job, RankWorker& worker) = nullptr;
};

// Types are numbered as the program starts, and so alike in all its processes.
uint32_t NumberJobType(const JobType& type);
const JobType& JobTypeAt(uint32_t number);

template <Job J>
JobType DescribeJob() {
  const auto run = [](const void* erased, RankWorker& worker) {
    const J& job = *static_cast<const J*>(erased);
    if constexpr (std::is_void_v<decltype(job.Run(worker))>) {
      job.Run(worker);
      return true;
    } else {
      return job.Run(worker);
    }
  };
  const auto list = [](void* job, Routes& routes) { static_cast<J*>(job)->List(routes); };
  JobType type{.size = sizeof(J), .run = run, .list = list};
  if constexpr (requires { J::kKind; }) type.kind = J::kKind;
  if constexpr (requires { &J::Room; }) {
    type.room = [](const void* job, RankWorker& worker) {
      return static_cast<const J*>(job)->Room(worker);
    };
  }
  return type;
}

template <Job J>
inline const uint32_t kJobNumber = NumberJobType(DescribeJob<J>());

// A job of any type, borrowed.
struct JobRef {
  const JobType& type() const { return JobTypeAt(number); }
  bool Run(RankWorker& worker) const { return type().run(job, worker); }

  uint32_t number;
  const void* job;
};

}  // namespace hopwave
